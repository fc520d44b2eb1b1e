//! A join fitted to the columns of one table.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::{Join, url_columns};
use crate::table::{Input, Layout, Reader, Request, free_name, is_list};
use crate::urls::UrlFunction;
use crate::{Job, Result};

/// Where a column of a joined table comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// The column at this position in the table of URLs.
    Left(usize),
    /// The column of URLs itself, at this position. If a cell has several URLs, each joined row gets one of them.
    Cell(usize),
    /// The URL that was found.
    Url,
    /// A function of the URL.
    Function(UrlFunction),
    /// The column at this position in the table of entities.
    Right(usize),
    /// What became of the URL.
    Reason,
}

/// What a join does with a table that has certain columns.
#[derive(Debug, Clone)]
pub struct Plan {
    pub(super) join: Join,
    pub(super) layout: Layout,
    /// The columns that are read for URLs.
    pub(super) url_columns: Vec<usize>,
    pub(super) origins: Vec<Origin>,
    pub(super) schema: SchemaRef,
}

impl Join {
    /// The plan for a table of URLs. It is enough to give the first rows of the table.
    ///
    /// # Errors
    ///
    /// Fails as [`table`](Self::table) does.
    pub fn plan(&self, urls: Input, job: &Job) -> Result<Plan> {
        Ok(self.open(urls, Request::default(), job)?.1)
    }

    /// Opens a table for its URLs, and for whatever else `request` names.
    pub(super) fn open(&self, urls: Input, request: Request<'_>, job: &Job) -> Result<(Reader, Plan)> {
        let options = &self.options;
        let mut others: Vec<_> = options.more_url_columns.iter().map(String::as_str).collect();
        others.extend(request.others);
        // A text may have fields of its own, which can first come in any record.
        let needs_no_others = request.needs_no_others && !options.in_text;
        let roles = [url_columns::role(options)];
        let request = Request {
            roles: &roles,
            others: &others,
            needs_no_others,
            ..request
        };
        let reader = urls.open_for(request, job)?;

        let layout = reader.layout.clone();
        let url_columns = url_columns::find(&layout, options, job)?;
        let origins = self.origins(&layout, &url_columns);
        let schema = self.schema(&layout, &origins, &[]);
        let plan = Plan {
            join: self.clone(),
            layout,
            url_columns,
            origins,
            schema,
        };
        Ok((reader, plan))
    }

    /// Where each column of the joined table comes from.
    fn origins(&self, layout: &Layout, url_columns: &[usize]) -> Vec<Origin> {
        let options = &self.options;
        let first = url_columns[0];
        let is_path = !layout.nesting[first].parents.is_empty()
            || layout.columns[first].contains("[]")
            || options.url_column.as_ref().is_some_and(|name| name.contains("[]"));
        let adds_url = options.in_text || is_path || url_columns.len() > 1;
        let gives_row_for_each = !options.how.is_filter();

        let mut origins = Vec::new();
        for (column, nesting) in layout.nesting.iter().enumerate() {
            if column == first && gives_row_for_each && !adds_url {
                origins.push(Origin::Cell(column));
            } else if nesting.outer.is_none() {
                origins.push(Origin::Left(column));
            }
        }
        if gives_row_for_each {
            if adds_url {
                origins.push(Origin::Url);
            }
            origins.extend(options.functions.iter().map(|&function| Origin::Function(function)));
            origins.extend(self.right_columns.iter().map(|&column| Origin::Right(column)));
        }
        if options.reason {
            origins.push(Origin::Reason);
        }
        origins
    }

    /// The schema of the joined table. No column that the join adds gets a `reserved` name.
    pub(super) fn schema(&self, layout: &Layout, origins: &[Origin], reserved: &[String]) -> SchemaRef {
        let mut fields: Vec<_> = origins.iter().map(|&origin| self.field(layout, origin)).collect();

        // The left table's columns keep their names, and the join's own columns choose theirs before the entities' do.
        let mut order: Vec<_> = (0..fields.len()).collect();
        order.sort_by_key(|&column| matches!(origins[column], Origin::Right(_)));
        let mut taken: hashbrown::HashSet<_> = reserved.iter().cloned().collect();
        for column in order {
            let name = fields[column].name();
            let name = match origins[column] {
                Origin::Left(_) | Origin::Cell(_) => name.clone(),
                Origin::Right(_) => free_name(name, &self.options.suffix, |name| taken.contains(name)),
                _ => free_name(name, "", |name| taken.contains(name)),
            };
            fields[column].set_name(&name);
            taken.insert(name);
        }
        Arc::new(Schema::new(fields))
    }

    /// A column of the joined table, before its name is made distinct.
    fn field(&self, layout: &Layout, origin: Origin) -> Field {
        let text_field = |name: &str| Field::new(name, DataType::LargeUtf8, true);
        match origin {
            Origin::Left(column) | Origin::Cell(column) => {
                let field = layout.schema.field(column);
                let name = format!("{}{}", self.options.left_prefix, field.name());
                // Each joined row gets one URL of a list.
                if origin == Origin::Cell(column) && is_list(field.data_type()) {
                    text_field(&name)
                } else {
                    field.clone().with_name(name)
                }
            }
            Origin::Right(column) => {
                let name = format!("{}{}", self.options.right_prefix, self.entities.layout.columns[column]);
                let field = self.entities.rows().schema().field(column).clone();
                field.with_nullable(true).with_name(name)
            }
            Origin::Url => text_field("found_url"),
            Origin::Function(function) => text_field(function.name()),
            Origin::Reason => text_field("reason"),
        }
    }
}

impl Plan {
    /// The name and the origin of each column of the joined table.
    pub fn columns(&self) -> impl Iterator<Item = (&str, Origin)> {
        self.schema
            .fields()
            .iter()
            .map(|field| field.name().as_str())
            .zip(self.origins.iter().copied())
    }

    /// The positions of the table's columns that the URLs are in.
    pub fn source_columns(&self) -> Vec<usize> {
        let mut sources = Vec::new();
        for &column in &self.url_columns {
            let source = self.layout.nesting[column].outer.unwrap_or(column);
            if !sources.contains(&source) {
                sources.push(source);
            }
        }
        sources
    }

    /// The header of delimited text, in which names may repeat as they did in the file.
    pub(super) fn written_names(&self) -> Vec<String> {
        let name = |(name, origin): (&str, Origin)| match origin {
            Origin::Left(column) | Origin::Cell(column) => {
                format!("{}{}", self.join.options.left_prefix, self.layout.columns[column])
            }
            _ => name.to_owned(),
        };
        self.columns().map(name).collect()
    }
}
