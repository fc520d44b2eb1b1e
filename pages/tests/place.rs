//! A link's place. In each case, `N` stands for a link in the navigation and `C` for one in the content.

use linkweave_pages::{Document, Place, Url};

const STORY: &str = "The council voted to take down the old dam in the spring. ";

fn check(cases: &[&str]) {
    for case in cases {
        let mut html = String::new();
        let mut expected = Vec::new();
        for word in case.split_inclusive([' ', '>']) {
            match word.trim_end() {
                "N" | "C" => {
                    html += &format!("<a href=/{}>link</a>", expected.len());
                    expected.push(if word.starts_with('N') {
                        Place::Navigation
                    } else {
                        Place::Content
                    });
                }
                "STORY" => html += &STORY.repeat(10),
                _ => html += word,
            }
        }
        assert_eq!(places(html), expected, "{case}");
    }
}

fn places(html: String) -> Vec<Place> {
    let document = Document::from_html(html, &Url::parse("http://a.example/").unwrap());
    document.links.iter().map(|link| link.place).collect()
}

#[test]
fn elements_and_roles() {
    check(&[
        "<nav>N </nav>C",
        "<header><h1>N </h1></header><p>C <aside>N </aside><footer><p>STORY N </footer>",
        "<div role=navigation>N </div><div role=BANNER>N </div><ul role=menu><li>N </ul>C",
        "<div role='contentinfo region'>N </div><div role=complementary>N </div>C",
        "<main>C <nav>N </nav><aside>N </aside>C </main>",
        "<aside><article><h2>N </h2></article></aside><p>STORY C",
        "<nav><div><nav>N </nav></div>N </nav>C",
    ]);
}

#[test]
fn classes_and_ids() {
    check(&[
        "<div id=header>N </div><ul class='x mainMenu'><li>N <li>N </ul><p>C <div id=footer>STORY N </div>",
        "<div class=topnav>N </div><ol class=breadcrumbs>N </ol>C <div class=sidebar_left>N </div>",
        "<table><tr><td class=menu>N <td>STORY C </table>",
        "<p class=footer-links>N <p>C",
        "<div class=navy>C </div><div class=unavailable>C </div><div class=footnotes>C </div><div class=canvas>C </div>",
        "<div class=card-header>C </div><div class=entry-footer>C </div>",
    ]);
    assert_eq!(
        places("<a class=nav-link href=/1>a<a href=/2>b".into()),
        [Place::Navigation, Place::Content]
    );
}

#[test]
fn an_article_has_its_own_header_and_footer() {
    check(&[
        "<header>N </header><article><header>C </header><aside>C </aside><footer>C </footer></article><footer>N </footer>",
        "<main><header>C </header></main><section><header>C </header></section>",
        "<div class='post tag-menu'><div class=header>C </div>C <div class=footer>C </div></div>",
        "<article><nav>N </nav>C <footer class=site-footer>N </footer>",
    ]);
}

#[test]
fn a_wrapper_does_not_swallow_the_page() {
    check(&[
        "<body class='has-sidebar menu'>C",
        "<div class='layout-sidebar no-menu nav-open'>C </div>",
        "<div class=content-sidebar-wrap>C <main>C </main><div class=sidebar>N </div></div>",
        "<div id=sidebar-page><p>STORY C <ul class=menu><li>N </ul></div>",
        "<div class=sidebar-right><p>Short C </div>",
        "<main><div class=stickySidebar><h1>Dams</h1>STORY C </div></main><footer>STORY N </footer>",
        "<main>C </main><div class=sidebar>STORY N </div>",
    ]);
}

#[test]
fn an_unclosed_tag_does_not_swallow_the_page() {
    check(&[
        "<nav>N <main>C </main>",
        "<header>N <article>C </article><footer>N </footer>",
        "<nav>N <p>Read C",
        "<div class=menu>N <h1>Dams</h1>C",
        "<div><nav>N </div>C",
        "<nav>N STORY C",
        "<p>STORY C <footer><p>By us. N",
        "<span><nav>N </span></p>N </nav>C",
    ]);
}

#[test]
fn cookie_notices() {
    check(&[
        "<h1>Dams</h1><p>STORY C </p><div class=cookie-banner>We use cookies. N <button>OK</button></div>",
        "<div id=cookieNotice><p>We use cookies. N </p></div><p>STORY C",
        "<main><p>C </p><div id=onetrust-banner-sdk>STORY N <button>OK</button></div></main>",
        "<div id=cookie-notice><h1>Cookies</h1>STORY C </div>",
        "<h1>Cookies</h1><div class=cookie-notice>STORY C </div>",
        "<div class=has-cookie-banner>C </div><div class=consent>C </div><div class=cookies>C </div>STORY ",
        "<div class=cookie-bar><button>OK</button><p>STORY C",
    ]);
}

#[test]
fn footers_with_weak_names() {
    check(&[
        "<p>STORY C <div id=bottom>© 2020 N </div>",
        "<p>STORY C <p class=copyright>© 2020 N",
        "<p>STORY C <div class=foot>N </div>",
        "<p>STORY C <div id=pied>N </div><div class=rodape>N </div>",
        "<p>STORY <p class=copyright>C <p>STORY ",
        "<p>STORY <div id=bottom>STORY C </div>",
        "<p>STORY <div id=copyright><h2>Copyright</h2>C </div>",
        "<p>STORY <div class=foot>C </div><div class=foot>C </div>",
        "<article>STORY <p class=copyright>C </article>",
    ]);
}

#[test]
fn unnamed_menus_at_the_top() {
    check(&[
        "<ul><li>N <li>N <li>N </ul><h1>Dams</h1><p>Read C",
        "<div>Salmon Trust</div>N | N | N <h1>Dams</h1>C",
        "<header><h1>Salmon Trust</h1></header><ul><li>N <li>N <li>N </ul><main>C </main>",
        "<ul><li>N <li>N <li>N </ul><h2>Dams</h2><p>STORY C",
        "<p>Hello</p>C C C",
        "<p>Partners:</p>C C C <p>STORY ",
        "<ul><li>C <li>C <li>C </ul>",
        "<ul><li>C <li>C <li>C </ul><p>We thank them all.</p>",
        "<h1>Partners</h1><ul><li>C <li>C <li>C </ul><p>STORY ",
        "<header><h1>Partners</h1></header><ul><li>C <li>C <li>C </ul><p>STORY ",
        "<p>C , C and C STORY <h1>Dams</h1>",
        "C <h1>Dams</h1>",
    ]);
}

#[test]
fn posts_and_tables_have_headers_too() {
    check(&[
        "<header><h1>N </h1></header><div><header><h2>C </h2></header><p>STORY </div>",
        "<h1>Site</h1><header><h2>Menu</h2>N N N </header><p>STORY ",
        "<p>STORY <table><tr class=header><th>C <tr><td>C </table>",
    ]);
}

#[test]
fn a_link_in_both_places_is_content() {
    for html in [
        "<nav><a href=/1>a</a></nav><a href=/1>b</a>",
        "<a href=/1?utm_source=x>a</a><nav><a href=/1>b</a></nav>",
    ] {
        assert_eq!(places(html.into()), [Place::Content]);
    }
}

#[test]
fn deep_nesting_is_bounded() {
    let html = format!(
        "{}{}<main><a href=/1>a</a>",
        "<div class=menu>".repeat(5000),
        "</ul>".repeat(5000)
    );
    assert_eq!(places(html), [Place::Content]);
}
