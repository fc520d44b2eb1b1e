//! Labels, positions, sizes and colours, as Gephi and yEd write them.

use crate::Cause;
use crate::xml::Element;

/// Calls `set` with the name, the type and the value of each attribute that an element inside a GEXF node gives.
pub(super) fn of_gephi(
    element: &Element,
    mut set: impl FnMut(&'static str, &str, &str) -> Result<(), Cause>,
) -> Result<(), Cause> {
    match element.name.as_str() {
        "position" => {
            set("x", "double", element.require("x")?)?;
            set("y", "double", element.require("y")?)
        }
        "size" => set("size", "double", element.require("value")?),
        "color" => match gephi_color(element) {
            Some(color) => set("color", "string", &color),
            None => Ok(()),
        },
        _ => Ok(()),
    }
}

/// A colour as `#rrggbb`. Gephi gives either three channels or that text.
fn gephi_color(element: &Element) -> Option<String> {
    let channels = ["r", "g", "b"].map(|name| element.get(name)?.parse::<u8>().ok());
    match channels {
        [Some(red), Some(green), Some(blue)] => Some(format!("#{red:02x}{green:02x}{blue:02x}")),
        _ => element.get("hex").map(str::to_owned),
    }
}

/// The same for an element inside a GraphML node, from yEd on the desktop or in a browser.
pub(super) fn of_yed(
    element: &Element,
    mut set: impl FnMut(&'static str, &str, &str) -> Result<(), Cause>,
) -> Result<(), Cause> {
    if let Some(label) = yed_label(element) {
        return set("name", "string", label);
    }
    let box_names = match element.name.as_str() {
        "Geometry" => ["x", "y", "width", "height"],
        "RectD" => ["X", "Y", "Width", "Height"],
        "Fill" => {
            // Two more digits may follow, for the opacity.
            let color = element.get("color").and_then(|color| color.get(.."#rrggbb".len()));
            return color.map_or(Ok(()), |color| set("color", "string", &color.to_ascii_lowercase()));
        }
        _ => return Ok(()),
    };

    let [x, y, width, height] = box_names.map(|name| element.get(name).and_then(|text| text.parse::<f64>().ok()));
    let (Some(left), Some(top)) = (x, y) else { return Ok(()) };
    set("x", "double", &(left + width.unwrap_or(0.0) / 2.0).to_string())?;
    // yEd's y axis points down, while Gephi's and ours point up. Subtracting from 0 avoids a result of −0.
    set("y", "double", &(0.0 - top - height.unwrap_or(0.0) / 2.0).to_string())
}

/// The text of a node's or an edge's label, unless it is blank.
pub(super) fn yed_label(element: &Element) -> Option<&str> {
    let text = match element.name.as_str() {
        "NodeLabel" | "EdgeLabel" | "Label.Text" => element.text.as_str(),
        "Label" => element.get("Text")?,
        _ => return None,
    };
    Some(text.trim()).filter(|text| !text.is_empty())
}
