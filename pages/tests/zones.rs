//! The zone of each block.
//!
//! In each case, a word such as `M1` stands for a sentence in the main text, `A1` for one aside, `N1` for one in the
//! navigation, and `C1` for one in either kind of content. The digit says how many sentences. With a 0 it is a label of
//! one word, with `t` a title, with `l` a list of short links, and with `L` a list of links with long titles.

use linkweave_pages::{Document, Url, Zone, visible_text};

const SENTENCES: [&str; 3] = [
    "the council voted on Monday, after a long debate, to take down the old dam. ",
    "совет решил в понедельник, после долгих споров, разобрать старую плотину. ",
    "市议会经过长时间的辩论，于星期一投票决定拆除那座老旧的水坝并恢复河流。",
];

fn zoned(html: &str) -> Vec<(String, Zone)> {
    let document = Document::from_html(html.to_owned(), &Url::parse("http://a.example/").unwrap());
    let blocks = visible_text(html);
    assert_eq!(document.text(), blocks.join("\n"));
    assert_eq!(document.zones().len(), blocks.len());
    blocks.into_iter().zip(document.zones().iter().copied()).collect()
}

/// The case's page, in which each text begins with a mark such as `@M`.
fn page(case: &str, sentence: &str) -> String {
    let mut html = String::new();
    for piece in case.split_inclusive(['<', '>', ' ']) {
        let &[zone @ (b'M' | b'A' | b'N' | b'C'), kind, after] = piece.as_bytes() else {
            html += piece;
            continue;
        };
        let mark = format!("@{}", zone as char);
        let list = |text: &str| {
            format!(
                "<ul>{}</ul>",
                format!("<li><a href=/x>{mark} {text}</a></li>").repeat(6)
            )
        };
        html += &match kind {
            b'0' => format!("{mark} word"),
            b't' => format!("{mark} the old dam is to go in the spring"),
            b'l' => list("word"),
            b'L' => list("another headline about something else"),
            _ => format!("{mark} {}", sentence.repeat(usize::from(kind - b'0'))),
        };
        html.push(after as char);
    }
    html
}

fn check(cases: &[&str]) {
    let mut wrong = Vec::new();
    for case in cases {
        for sentence in SENTENCES {
            let blocks = zoned(&page(case, sentence));
            let is_wrong = |(text, zone): &&(String, Zone)| match text.get(..2) {
                Some("@M") => *zone != Zone::Main,
                Some("@A") => *zone != Zone::Aside,
                Some("@N") => *zone != Zone::Navigation,
                Some("@C") => *zone == Zone::Navigation,
                _ => false,
            };
            if let Some((at, (text, zone))) = blocks.iter().enumerate().find(|(_, block)| is_wrong(block)) {
                wrong.push(format!("{case}\n  block {at} is {zone:?}: {text:.30}"));
                break;
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn named_navigation() {
    check(&[
        "<nav>N0</nav><p>M1</p><footer>N9</footer>",
        "<p>M0</p><div role=contentinfo><p>N9</p></div>",
        "<div id=menu>N0</div>M0 <div class=footer><p>N9<p>N9</div>",
        "<div id=menu><p>N5</p></div><p>M1</p>",
        "<div><p>M1</p></div><div class=sidebar><h2>N0</h2><p>N9</p></div>",
        "<div id=content><h2>M0</h2><p>M1</p></div><div id=sidebar><h2>N0</h2><p>N9</p>Nl </div>",
        "<header><h1>N0</h1>Nl </header><p>M1</p><aside><p>N9</p></aside>",
        "<header><h1><a href=/>N0</a></h1><p>N1</p></header><main><p>M1</p></main>",
        "<main><ol class=breadcrumb><li>N0</ol><h1>M0</h1><p>M2</p><div class=share>Nl </div></main>",
        "<main><article><p>M2</p></article><aside><h2>N0</h2><p>N3</p></aside></main>",
        "<nav>Nl </nav><div id=app></div><footer>N1</footer>",
        "<p>M1</p><footer><p>N9 ",
        "<main><p>M1</p><footer>N9</footer></main>",
        "<article><p>M1</p><footer>N9</footer>",
        "<article><p>M1</p><footer>A1</footer></article>",
        "<table><tr><td class=menu>Nl <td>M3 </table>",
    ]);
}

#[test]
fn wrappers_and_unclosed_tags() {
    check(&[
        "<div class='has-sidebar page-with-nav'><p>M1</p></div><footer>N1</footer>",
        "<div class=content-sidebar-wrap><main><p>M1</p></main><div class=sidebar>N3</div></div>",
        "<div id=sidebar-page><p>M9</p><ul class=menu><li>N0</ul></div><div>C0</div>",
        "<div class=sidebar-right><p>M1</p></div><footer>N9</footer>",
        "<div class='page sidebar'><h1>M0</h1><p>M5</p></div>",
        "<nav>Nl <main><p>M1</p></main>",
        "<nav>Nl <p>M1</p><footer>N3</footer>",
        "<header>Nl <h1>M0</h1><p>M1</p>",
        "<header>Nl <article><h2>M0</h2><p>M3</p></article><footer>N1</footer>",
        "<div id=page><div class=menu>Nl <h1>M0</h1><p>M5</p></div>",
        "<div class='modal-open comments-enabled'><h1>M0</h1><p>M2</p></div>",
        "<nav>Nl </nav><h1>M0</h1><div class=menu><h2>M0</h2><div class=menu-item>M1</div></div>",
        "<form><h1>M0</h1><p>M1</p></form>",
        "<div class='post hentry tag-cookies tag-menu category-social'><p>M2</p></div><p>C1</p>",
        "<a href=/>C0<p>M3<p>M3 ",
    ]);
}

#[test]
fn headlines() {
    check(&[
        "<header>Nl </header><article><header><h1>Mt</h1><p class=byline>A0</p></header><p>M3</p></article>",
        "<nav>Nl </nav><header><h1>M0</h1><p>C1</p></header><div><p>M3</p><p>M3</p></div>",
        "<title>Mt | Site</title><header>Nl <h1>Mt</h1></header><p>M3</p>",
        "<title>Mt</title><div class=post><h2><a href=/>Mt</a></h2><div><p>M3</p><p>M3</p></div></div>",
    ]);
}

#[test]
fn asides() {
    check(&[
        "<article><h1>Mt</h1><p>M3</p><figure><img><figcaption>A1</figcaption></figure><p>M3</p></article>",
        "<article><p>M1</p></article><div id=comments><h2>A0</h2><div class=comment><p>A9</p></div><p>A9</p></div>",
        "<main><article><h1>Mt</h1><p>M2</p></article><section id=comments><h2>Comments</h2><p>A9</p></section></main>",
        "<div><p>M3</p><p>M3</p><div class=author-bio><p>A2</p></div></div>",
        "<main><p>M3</p><aside><p>C1</p></aside><p>M3</p></main>",
        "<p>M3</p><blockquote><p>M1</p><footer>C0</footer></blockquote><p>M3</p>",
    ]);
}

#[test]
fn policies_keep_every_section() {
    let part = |text: &str| format!("<div class=row><div><article><h2>M0</h2><div>{text}</div></article></div></div>");
    check(&[
        &format!(
            "<main>{}{}{}</main>",
            part("<p>M1</p>"),
            part(&"<p>M3</p>".repeat(14)),
            part("<p>M1</p>")
        ),
        &format!(
            "<title>Mt</title><h1>Mt</h1>{}{}",
            part(&"<p>M3</p>".repeat(14)),
            part("<p>M1</p>")
        ),
        &format!(
            "<title>Mt</title><main><h1>Mt</h1><p>M1</p>{}{}</main>",
            part("<p>M9<p>M9<p>M9"),
            part("M1 ")
        ),
        "<main><p>M5</p><section id=comments><h2>Comments</h2>M1 </section></main><div>A0</div>",
        "<section><h2>M0</h2><p>M9</section><section class=cookies><h2>M0</h2><p>M1</section>\
         <section id=social-engineering><h2>M0</h2><p>M1</section><section id=navigation><h2>M0</h2><p>M1</section>",
        "<h1>M0</h1><p>M3</p><div id=cookies><h2>Cookies</h2><p>M1</p></div><h2 id=sharing>M0</h2><p>M1</p>",
        "<h1>M0</h1><div id=sharing><h2>M0</h2><p>M1</div><div id=ads><h2>M0</h2><p>M1</div>\
         <div id=comments><h2>M0</h2><p>M1</div><div id=data><h2>M0</h2><p>M9</div>",
        "<title>Mt</title><main><article><h1>Mt</h1><p>M9<p>M9</article><article><h2>M0</h2><p>M1</article></main>",
        "<h1>M0</h1><dl><dt>M0<dd>M9<dt>M0<dd>M1</dl><div class=contact><h2>M0</h2><p>M1</div>",
        "<div class=a><h2>M0</h2><div class=b><p>M1</div></div><div class=c><div><h2>M0</h2></div><div><p>M9<p>M9</div></div>\
<div class=d><div><h2>M0</h2></div><ul><li>Mt<li>Mt</ul></div>",
        "<main><h1>M0</h1><div class=intro><p>M1</div><div class=text><p>M9<p>M9</div><div class=end><p>M1</div></main>",
        "<h1>M0</h1><details><summary>M0</summary><p>M9<p>M9</details><details><summary>M0</summary><p>M1</details>",
        "<div><h3><button aria-controls=a>M0</button></h3><div id=a hidden><p>M9<p>M9</div></div>\
         <div><h3><button aria-controls=b>M0</button></h3><div id=b hidden><ul><li>M0<li>M0</ul></div></div>",
        "<main><h1>M0</h1><div><p>M9<p>M9</div><div><h2>M0</h2><table><tr><td>M0<td>M0</table></div></main>",
    ]);
}

#[test]
fn cookie_notices_and_cookie_policies() {
    check(&[
        "<div id=cookie-notice><p>N9</p><p>N9</p><button>N0</button></div><div><h1>M0</h1><p>M1</p></div>",
        "<article><p>M1</p></article><div class=consent><h2>A0</h2><p>A9</p></div>",
        "<main><p>M1</p></main><div class=consent><h2>N0</h2><p>N0 We use cookies. N9</p></div>",
        "<p>M1</p><div role=dialog><h1>N0</h1><p>N9</p><button>N0</button></div>",
        "<div><p>M1</p></div><div class=x1><p>N0 We use cookies. N9</p><button>N0</button></div>",
        "<nav>Nl </nav><div class=cookie-policy><h1>Cookies</h1><p>M3</p></div><div class=cookie-bar><p>N1</p></div>",
        "<div><p>N0 We use cookies if you agree. N9</p></div><div><h1>M0</h1><p>M1</p></div>",
        "<main><div class=cookie-banner><p>N9</p></div><article><p>M1</p></article></main>",
        "<main><h1>M0</h1><p>M1</p><div id=cookie-consent><h2>N0</h2><p>N9</p><button>N0</button></div></main>",
        "<h1>M0</h1><div><p>M0 Bake the cookies, if you agree. M3</p></div><p>C0</p>",
        "<h1>Privacy</h1><p>M3</p><div class=gdpr><p>M2</p></div>",
        "<title>Cookie notice</title><div id=cookie-notice><p>M5</p></div><p>C0</p>",
        "<main><h1>Cookies</h1><p>M3</p><table class=cookie-table><tr><td>M0<td>M1</table><button>C0</button></main>",
    ]);
}

#[test]
fn lists_of_links() {
    check(&[
        "<div>Nl </div><h1>M0</h1><p>M1</p><div>Nl </div>",
        "<div><a href=/a>N0</a> | <a href=/b>b</a> | <a href=/c>c</a></div><p>M1</p>",
        "<main><div><h1>Mt</h1><p>M3<p>M3</div><div class=sidebar><h3>N0</h3>NL </div></main>",
        "<meta property=og:type content=article><title>Mt</title>\
         <main><div><h1>Mt</h1><p>M3<p>M3</div><div><h3>N0</h3>NL </div></main>",
        "<article><h1>Mt</h1><p>M1</p><h3>Most read</h3>NL </article>",
        "<article><p>M3</p><div class=related-posts>NL </div><p>M3</p></article>",
        "<article><p>M3</p><p>M3</p><h2>C0</h2>CL </article>",
        "<p>M3</p><p>M0 and these are the rules that apply:</p>Ml <p>M3</p>",
        "<p>M0 <a href=/a>the rules</a>, <a href=/b>the terms</a> and <a href=/c>the policy</a>.</p>",
        "<nav>Nl </nav><main><p>M9</p><p><a href=/a>Ct</a> <a href=/b>Ct</a> <a href=/c>Ct</a></p></main>",
        "<h1>C0</h1><div>Nl </div><p>M9</p>",
        "<main><p>M9</p><h2>How we share data</h2>Cl <p>M3</p></main>",
        "Ml ",
        "<div>Nl </div><h1>M0</h1>ML <footer>N1</footer>",
        "<h1>M0</h1><p>M1</p>ML ",
        "<h1>M0</h1><p>M1</p>Cl ",
        "<main><h1>Mt</h1><p>M5</p><div>Cl </div></main>",
        "<main><h1>M0</h1><p>M5</p><section><h2>C0</h2>CL </section><section><h2>M0</h2><p>M2</section></main>",
        "<main><h1>M0</h1><section><h2>M0</h2><p>M5</section><section><h2>C0</h2>CL </section></main>",
        "<div><h1>M0</h1><p>M2</p></div><div><h2>Most read</h2>NL </div><div><p>C1</p></div>",
        "<main><h1>Archive</h1><h2>Recent posts</h2>ML </main>",
        "<h1>M0</h1><ul><li><a href=/a>Mt</a> 2020<li><a href=/a>Mt</a> 2021<li><a href=/a>Mt</a> 2022</ul>",
        "<h1>M0</h1><h2>M0</h2>Ml <h2>M0</h2>ML ",
    ]);
}

#[test]
fn text_on_cookies_or_consent_is_no_notice() {
    check(&[
        "<h1>Legal</h1><p>M1</p><div><p>M0 You agree that we may place cookies and sell what they collect.</p></div><p>M1</p>",
        "<h1>M0</h1><p>M1</p><div><p>M0 You agree that we use cookies on this site.</p></div><p>M1</p>",
        "<h1>M0</h1><p>M1</p><div><p>C0 You agree that we use cookies on this site.</p></div>",
        "<h1>M0</h1><p>M1</p><div><p>C0 We agree to sell cookies at the fair.</p></div>",
        "<div><p>C0 We agree to sell cookies at the fair.</p></div><p>M3</p>",
        "<h1>M0</h1><p>M1</p><div><p>C0 We sell cookies at the fair.</p><button>Order</button></div>",
        "<h1>About us</h1><p>M1</p><div id=gdpr><h2>C0</h2><p>C1</p></div>",
        "<h1>About us</h1><p>M1</p><div id=gdpr><h2>C0</h2><p>C0 We use no cookies.</p></div>",
        "<h1>Ethics</h1><p>M1</p><div class=consent><p>M1</p></div><p>M1</p>",
        "<h1>Ethics</h1><p>M1</p><div class=consent-box><p>C1</p></div>",
        "<h1>Ethics</h1><p>M1</p><div class=consent><p>M1</p><button>Print</button></div><p>M1</p>",
        // These are notices, though they have no button or no name.
        "<h1>M0</h1><p>M1</p><div class=cookies><p>N0 This site uses cookies.</p></div>",
        "<h1>M0</h1><p>M1</p><div><p>N0 We use cookies.</p><a href=#>Accept</a></div><p>C1</p>",
        "<h1>M0</h1><p>M1</p><div><p>N0 Cookies help us.</p><button>OK</button></div>",
    ]);
}

#[test]
fn a_dialog_that_the_content_opens_is_content() {
    check(&[
        "<h1>M0</h1><p>M2</p><button data-toggle=modal data-target=#m>Bio</button><div class=modal id=m><p>A1</p></div>",
        "<main><p>M2</p><a href=#m>Anna</a><p>M2</p></main><footer>N1</footer>\
         <div class=modal id=m><div class=modal-dialog><h2>A0</h2><p>A1</p><button>A0</button></div></div>",
        "<p>M2</p><button>Bio</button><dialog open><p>A1</p></dialog>",
        "<p>M2</p><button aria-controls=m>Bio</button><p>M2</p><div role=dialog id=m hidden><p>A1</p></div>",
        "<p>M2</p><div class=modal id=m><p>N1</p></div>",
        "<nav><a href=#m>N0</a></nav><p>M2</p><div class=modal id=m><p>N1</p></div>",
        "<p>M2</p><a href=#m>Join</a><div class=modal id=m><p>N1</p><input name=email></div>",
    ]);
}

#[test]
fn a_list_under_a_heading_of_its_own_is_content() {
    check(&[
        "<main><h1>M0</h1><p>M1</p><h2>Recent reports</h2>CL </main>",
        "<main><h1>M0</h1><div><p>M5</p></div><div><h2>Our allies</h2>Cl </div></main>",
        "<h1>M0</h1><div class=col><p>M5</p></div><div class=col><h2>Our latest campaigns</h2>AL </div>",
        "<h1>M0</h1><p>M5</p><h2>Popular education</h2>AL ",
        "<main><h1>M0</h1><p>M5</p></main><div><h2>N0</h2>NL </div>",
    ]);
    for heading in [
        "Most read",
        "Related stories",
        "Recent Posts",
        "Latest",
        "Popular this week",
        "Articles récents",
    ] {
        check(&[&format!("<main><h1>M0</h1><p>M1</p><h2>{heading}</h2>NL </main>")]);
    }
}

#[test]
fn headers_and_menus_of_the_content() {
    check(&[
        "<main><h1>M0</h1><table><thead><tr class=header><th>C0<th>C0</thead><tr><td>C0<td>C0</table><p>M1</p></main>",
        "<p>M1</p><table><tr><td class=header>C0<td class=header>C0<tr class=footer><td>C0<td>C0</table><p>M1</p>",
        "<table><tr><td class=header>N0<tr><td>M3 <tr><td class=footer>N0</table>",
        "<header class=hero><h2>A0</h2><p>A1</p></header><main><h1>M0</h1><p>M1</p></main>",
        "<header class=hero><p>A1</p></header><main><h1>M0</h1><p>M1</p></main>",
        "<header><nav>Nl </nav><h1>C0</h1><p>C1</p></header><main><p>M1</p></main>",
        "<header><nav><h2>N0</h2><p>N1</p>Nl </nav></header><main><p>M1</p></main>",
        "<h1>C0</h1><div><header><h2>C0</h2></header><p>M1</p></div>",
        "<h1>C0</h1><div><div class=header><h2><a href=/p>C0</a></h2></div><p>M1</p></div>",
        "<header><h2>N0</h2>Nl </header><div><header><h2>C0</h2></header><p>M1</p></div>",
        "<h2>C0</h2><div class=menu><p>C0</p><p>C0</p></div><p>M1</p>",
        "<div class=menu><h2>C0</h2><p>C0</p><p>C0</p></div><p>M1</p>",
        "<div class=menu><button>N0</button><button>N0</button></div><p>M1</p>",
    ]);
}

#[test]
fn the_name_of_the_site_is_no_headline() {
    check(&[
        "<header><h1>N0</h1></header><main><h2>M0</h2><p>M1</p></main>",
        "<title>About | N0</title><header><h1>N0</h1></header><main><p>M1</p></main>",
        "<title>N0 | About</title><header><h1>N0</h1></header><main><h2>About</h2><p>M1</p></main>",
        "<title>About - Nt</title><header><h1>Nt</h1></header><main><h2>About</h2><p>M1</p></main>",
        "<meta property=og:site_name content='N word'><header><h1>N0</h1></header><p>M1</p>",
        "<title>M0 | Site</title><header><h1>M0</h1></header><main><h2>Dams</h2><p>M1</p></main>",
        "<title>M0</title><header><h1>M0</h1></header><main><p>M1</p></main>",
        "<title>Site | Mt</title><header><h1>Mt</h1></header><main><p>M1</p></main>",
        "<title>About | Site</title><header><h1>M0</h1></header><main><p>M1</p></main>",
    ]);
}

#[test]
fn footers_with_weak_names_or_none() {
    let last_zone = |end: &str| {
        zoned(&page(&format!("<h1>M0</h1><p>M2</p>{end}"), SENTENCES[0]))
            .pop()
            .unwrap()
            .1
    };
    for footer in [
        "<div id=bottom>© 2020 Salmon Trust. All rights reserved.</div>",
        "<div id=bottom>Salmon Trust</div>",
        "<hr><p class=copyright>Salmon Trust, 2020</p>",
        "<div class=foot>Salmon Trust, 1 River Road</div>",
        "<div id=pied>Salmon Trust</div>",
        "<div class=pied-de-page>Salmon Trust</div>",
        "<div id=Fusszeile>Salmon Trust</div>",
        "<p>© 2020 Salmon Trust</p>",
        "<p>Copyright 2020 Salmon Trust.</p>",
        "<div>Salmon Trust. Tous droits réservés.</div>",
    ] {
        assert_eq!(last_zone(footer), Zone::Navigation, "{footer}");
    }
    for text in [
        "<div id=bottom><p>The salmon are back.</p></div>",
        "<div id=copyright><h2>Copyright</h2><p>© 2020 Salmon Trust.</p></div>",
        "<p>Pictures with a © may not be copied.</p>",
        "<p>Copyright lasts for 70 years.</p>",
        "<p>(c) 30 days after the notice.</p>",
        "<figure><img><figcaption>© Anna Roy</figcaption></figure>",
        "<div><p>Eels</p><div class=foot>4 euros</div></div><div><p>Trout</p><div class=foot>5 euros</div></div>",
        "<p>Photo © Anna Roy</p>",
        "<ul><li>© Anna Roy<li>© Jo Lee<li>© Eel Club</ul>",
        "<div class=foot-care>Dry socks</div>",
    ] {
        assert_ne!(last_zone(text), Zone::Navigation, "{text}");
    }
    check(&[
        "<p>M2</p><p class=copyright>C0</p><p>M2</p>",
        "<p>M2</p><div class=foot>C0</div><p>M2</p>",
    ]);
}

#[test]
fn teasers_posts_and_threads() {
    let teasers = "<div><h3><a href=/x>At</a></h3><p>A2</p></div>".repeat(6);
    let excerpts = "<article><h2><a href=/x>Mt</a></h2><p>M2</p><a href=/x>C0</a></article>".repeat(4);
    let post = |text: &str| format!("<div class=post><h2><a href=/x>Mt</a></h2><div class=entry>{text}</div></div>");
    let reply = |text: &str| format!("<div class=message><div class=author>A0</div><div class=text>{text}</div></div>");
    check(&[
        &format!("<title>Mt</title><main><div><h1>Mt</h1><p>M2</p></div><div>{teasers}</div></main>"),
        &format!("<div><p>M5</p><p>M5</p></div><div>{teasers}</div>"),
        &format!("<header><h1>N0</h1>Nl </header>{excerpts}<footer>N1</footer>"),
        &format!("<main><h1>M0</h1><p>C1</p><div>{excerpts}</div></main>"),
        &format!("{}{}{}", post("<p>M1"), post("<p>M9<p>M9<p>M9"), post("<p>M2")),
        &format!(
            "<title>Mt</title><h1>Mt</h1>{}{}{}",
            reply("<p>M9<p>M9"),
            reply("M1 "),
            reply("<p>M2")
        ),
        &format!("<h1>M0</h1><div>{excerpts}</div><div class=widget><h3>C0</h3><p>C3</p></div>"),
        &format!("<title>Mt</title><h1>Mt</h1><p>C1</p><main>{excerpts}</main>"),
        &format!("<meta property=og:type content=article><div>{excerpts}</div>"),
        &"<div class=date-outer><h2>C0</h2><div class='post hentry'><h3>Mt</h3><div>M2 </div></div></div>".repeat(3),
        "<article><h1>Mt</h1><p>M9<p>M9</article><article><h1>Mt</h1><p>M1</article><article><h1>Mt</h1><p>M2</article>",
        "<table><tr><td class=author>C0<td><div>M9 </div><tr><td class=author>C0<td><div>M1 </div></table>",
        "<h1>Mt</h1><div class=comment><p>M2</p></div><div class=comment><p>M1</p></div>",
    ]);
}

#[test]
fn any_mix_of_tags_gives_a_zone_for_each_block() {
    #[rustfmt::skip]
    let pieces = [
        "<nav>", "</nav>", "<main>", "<article>", "</article>", "<div class=sidebar>", "<div id=comments>", "</div>",
        "<div class=cookie-bar>", "<aside>", "</aside>", "<footer>", "<header>", "<h1>", "</h1>", "<h2>", "<p>", "<li>",
        "<a href=/>", "</a>", "<button>", "<br>", "<b hidden>", "</b>", "<title>", "</title>", "<figure>", "\u{a0}", " ",
        "word", "\u{200b}", "<div class=related>", "<section>", "<body>", SENTENCES[0], SENTENCES[2], "<div>",
        "<div class=modal id=m>", "<a href=#m>", "<div class=foot>", "<p class=copyright>", "©", "<td class=header>", "</header>",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let html: String = (0..random.usize(..60))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        zoned(&html);
    }
}

/// Work in the square of this length would not end.
#[test]
fn long_and_deep_pages() {
    for piece in [
        "<div class=menu>A.",
        "<div class=related><a href=/>A</a>",
        "<h1>A</h1><aside><p>B.",
        "<b>A<br><br>",
    ] {
        assert!(zoned(&piece.repeat(30_000)).len() >= 30_000);
    }
    for html in ["<div>".repeat(200_000), "<b>".repeat(600) + &"</x><p>".repeat(5000)] {
        assert_eq!(zoned(&(html + "spam")), [("spam".to_owned(), Zone::Main)]);
    }
}
