//! Hidden text counts where a reader does get to see it, and nowhere else.

use linkweave_pages::{main_text, visible_text};

/// Each case is a page, and its blocks with `|` between.
fn check(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (html, expected) in cases {
        let found = visible_text(html).join("|");
        if found != *expected {
            wrong.push(format!("{html}\n  gave {found}\n  not  {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn paragraphs(subject: &str) -> String {
    (0..6)
        .map(|n| format!("<p>Paragraph {n} is about {subject}, and it goes on, as articles do, for a line or so.</p>"))
        .collect()
}

#[test]
fn markup_is_read_as_a_browser_shows_it() {
    check(&[
        (
            "<title>No</title><style>p{}</style><p>One <b>wo</b>rd&nbsp;and&shy;more<br>wraps<br><br>Two",
            "One word andmore wraps|Two",
        ),
        (
            "<p hidden>No<p>A<div style='DISPLAY : none'><div>No</div>No</div><ul><li>B<li hidden>No<li>C</ul>",
            "A|B|C",
        ),
        (
            "<svg><title/><style /><text>No</text></svg>A<template><p>No</p></template><!-- No -->",
            "A",
        ),
        (
            "<p><a>sp</a><a>am</a><a>Menu</a><span style='display:block'>A</span>B",
            "spam Menu|A|B",
        ),
        (
            "<body hidden><p hidden=until-found>A</p><script>'</p>No'</script><textarea><b></textarea>",
            "A|<b>",
        ),
    ]);
}

#[test]
fn react_slots_are_filled_in_reading_order() {
    check(&[
        (
            "<h1>A</h1><!--$?--><template id=B:0></template><p>Loading</p><!--/$--><p>E</p>
             <div hidden id=S:0><p>B</p><template id=P:1></template><!--$?--><template id=B:a></template>Wait<!--/$--></div>
             <div hidden id=S:a><p>D</p></div><div hidden id=S:1><p>C</p><p hidden>No</p></div>",
            "A|B|C|D|E",
        ),
        (
            "<p>It is <!--$?--><template id=appB:0></template>…<!--/$--> euros</p><div hidden id=appS:0>12<!-- --></div>",
            "It is 12 euros",
        ),
        (
            "<table><tbody><!--$?--><template id=B:0></template><tr><td>Loading</td></tr><!--/$--></tbody></table>B
             <table hidden><tbody id=S:0><tr><td>A</td></tr></tbody></table>",
            "A|B",
        ),
        // React 18 numbers slots and contents apart.
        (
            r#"<p><!--$?--><template id=B:0></template>Wait<!--/$--><p><!--$?--><template id=B:1></template>Wait<!--/$--></p>
               <div hidden id=S:1>A</div><script>$RC("B:0","S:1")</script>
               <div hidden id=S:0>B</div><script>$RR("B:1","S:0",[["a.css"]])</script>"#,
            "A|B",
        ),
        (
            "<!--$?--><template id=B:0></template><!--$-->Wait<!--/$-->Wait<!--/$--><p>B</p><div hidden id=S:0>A</div>",
            "A|B",
        ),
        ("<!--$?--><template id=B:0></template>Never came<!--/$--><div hidden id=S:7>No slot</div>", "Never came"),
        ("<!--$?--><template id=B:0></template>Wait<!--/$--><div hidden id=S:0><p>Cut short", "Cut short"),
        ("<div hidden><!--$?--><template id=B:0></template><!--/$--></div><div hidden id=S:0>No</div>", ""),
    ]);
}

#[test]
fn other_frameworks_slots_are_filled() {
    let cases = [
        (
            "<template id=H:0></template>Wait<!--/$-->",
            "<template data-hono-target=H:0>B</template>",
        ),
        (
            "<template id=E:0></template><!--E:0-->",
            "<template data-hono-target=E:0>B</template>",
        ),
        (
            "<template id=pl-01></template>Wait<!--pl-01-->",
            "<template id=01>B</template>",
        ),
        (
            "<!--$s:5-->Wait<!--/$s:5-->",
            "<div hidden><preact-island hidden data-target=5>B</preact-island></div>",
        ),
        (
            "<!--preact-island:-1-->Wait<!--/preact-island:-1-->",
            "<preact-island hidden data-target=-1>B</preact-island>",
        ),
        (
            "<!--bl:3-->Wait<!--/bl:3-->",
            "<template blazor-component-id=3>Half</template><template blazor-component-id=3>B</template>",
        ),
        ("<!--s-1-2-o-->Wait<!--s-1-2-c-->", "<template id=1-2-f>B</template>"),
        ("<span id=afph0>Wait</span>", "<div id=af0 style=display:none>B</div>"),
        (
            "<noscript id=afph0></noscript>",
            "<div id=af0 style=display:none>B</div>",
        ),
        ("<!--M_!^a-->Wait<!--M_!a-->", "<t M_=a><!--M_#b--></t><t M_=b>B</t>"),
        ("<?start name=\"a\">Wait<?end>", "<template for=a>B</template>"),
        ("<?marker name=\"a\">", "<template for=a>B</template>"),
        ("<div id=ds-0,1-r hidden>B</div>", "<template id=row>No</template>"),
    ];
    for (slot, content) in cases {
        check(&[(&format!("<p>A</p><div>{slot}</div><p>C</p>{content}"), "A|B|C")]);
    }
}

#[test]
fn shadow_roots_show_their_hosts_children_in_slots() {
    check(&[
        (
            "<x-a><template shadowrootmode=open><p>A<p><slot name=b>Wait</slot><p><slot name=c>C</slot><p><slot></slot></template>\
             D<b slot=b>B</b><b slot=none>No</b></x-a>",
            "A|B|C|D",
        ),
        (
            "<x-a><template shadowrootmode=open><x-b><template shadowrootmode=open><p>A</p><slot></slot><p>C</p></template>\
             <slot></slot></x-b></template><p>B</p></x-a>",
            "A|B|C",
        ),
    ]);
}

#[test]
fn a_panel_is_opened_by_a_control_that_names_it() {
    let controls = [
        "<button aria-controls='other p'>Q</button>",
        "<button data-bs-toggle=collapse data-bs-target=#p>Q</button>",
        "<button data-target=.answers>Q</button>",
        "<li data-tab=p>Q</li>",
        "<a href=#p>Q</a>",
        "<button popovertarget=p>Q</button>",
        "<button commandfor=p>Q</button>",
        "<button id=q>Q</button>",
        "<h3 id=q><a aria-expanded=false href=/x>Q</a></h3>",
        "<span onclick=\"toggle('p')\">Q</span>",
        "<button @click='open = !open'>Q</button>",
    ];
    for control in controls {
        for hiding in ["hidden", "style='display: none'", "style='visibility:hidden'"] {
            let panel =
                format!("<div id=p class='x answers' aria-labelledby=q x-show=open {hiding}>A<p hidden>No</div>");
            check(&[
                (&format!("{control}<p>Gap</p>{panel}"), "Q|Gap|A"),
                (&format!("{panel}<p>Gap</p>{control}"), "A|Gap|Q"),
                (&format!("<div hidden>{control}</div><p>Gap</p>{panel}"), "Gap"),
            ]);
        }
    }
}

#[test]
fn a_panel_is_opened_by_its_role_or_a_control_beside_it() {
    check(&[
        (
            "<div role=tabpanel hidden>A</div><div class=tab-pane style=display:none>B</div>",
            "A|B",
        ),
        (
            "<button aria-expanded=false>Q</button>\n<div hidden>A</div><div hidden>No</div>",
            "Q|A",
        ),
        (
            "<h3><button aria-expanded=false><b>Q</b><svg><path/></svg></button> +</h3><div hidden>A</div>",
            "Q|+|A",
        ),
        ("<dl><dt aria-expanded=false>Q<dd hidden>A</dl>", "Q|A"),
        (
            "<h3 class=accordion-header>Q</h3><div style=display:none>A</div>",
            "Q|A",
        ),
        ("<p>A <a href=#>Read more…</a></p><div hidden>B</div>", "A Read more…|B"),
        (
            "<p>A <span style=display:none>b</span></p><button onclick=more()>Read more</button>",
            "A b|Read more",
        ),
        ("<div hidden>A</div><button aria-expanded=false>Q</button>", "A|Q"),
        (
            "<div id=b hidden>B</div><div id=a hidden><a href=#b>A</a></div><a href=#a>Q</a>",
            "B|A|Q",
        ),
        (
            "<button aria-controls=p>Q</button><div id=p hidden><template id=P:0></template></div><div hidden id=S:0>A</div>",
            "Q|A",
        ),
    ]);
}

#[test]
fn other_hidden_text_stays_out() {
    check(&[
        ("<div id=p hidden>No</div><a href=/other#p>A</a>", "A"),
        ("<div id=p hidden>No <button aria-controls=p>Close</button></div>", ""),
        (
            "<div id=a hidden><a href=#b>No</a></div><div id=b hidden><a href=#a>No</a></div>",
            "",
        ),
        (
            "<a href=#p>Q</a><div hidden><div id=p role=tabpanel hidden>No</div></div>",
            "Q",
        ),
        (
            "<a href=#p>Q</a><template id=p>No</template><script id=p>No</script>",
            "Q",
        ),
        ("<h2 id=h>A</h2><div aria-labelledby=h hidden>No</div>", "A"),
        ("<input aria-describedby=e><p id=e hidden>No</p>", ""),
        (
            "<aside><ul><li><button aria-expanded=false>Share</button></ul></aside><p hidden>No</p>",
            "Share",
        ),
        ("<button>Send</button><p hidden>No</p>", "Send"),
        ("<a href=/story>Read more</a><p hidden>No</p>", "Read more"),
        ("<button aria-expanded=false>Q</button><p>A</p><p hidden>No</p>", "Q|A"),
        (
            "<button aria-expanded=false aria-controls=other>Q</button><p hidden>No</p>",
            "Q",
        ),
        (
            "<p hidden>No</p><button aria-expanded=false>Q</button><p hidden>A</p>",
            "Q|A",
        ),
        (
            "<p hidden>No</p><nav><button aria-expanded=false>Menu</button></nav>",
            "Menu",
        ),
    ]);
}

#[test]
fn an_article_in_noscript_is_text() {
    check(&[
        (
            "A<noscript><article><h1>Rules</h1><p>No spam.</p></article></noscript>B",
            "A|Rules|No spam.|B",
        ),
        (
            "<noscript><p>We keep cookies for a year.</p></noscript>",
            "We keep cookies for a year.",
        ),
        (
            "<noscript><div role=main><h1>Sorting in JavaScript</h1><div>How?</div></div>
             <footer><p>Powered by <a href=/>Forum</a>, best viewed with JavaScript enabled</p></footer></noscript>",
            "Sorting in JavaScript|How?",
        ),
        (
            "<p>The first post.</p><noscript><p>The first post.</p><p>The second post.</p></noscript>",
            "The first post.|The second post.",
        ),
    ]);
    let html = format!(
        "<noscript><p>Please enable JavaScript.</p>{}</noscript>",
        paragraphs("JavaScript")
    );
    assert_eq!(visible_text(&html), visible_text(&paragraphs("JavaScript")));
    let article = format!(
        "{0}<p>Our maps need JavaScript.</p>{1}",
        paragraphs("dams"),
        paragraphs("rivers")
    );
    assert_eq!(
        visible_text(&format!("<noscript>{article}</noscript>")),
        visible_text(&article)
    );
}

#[test]
fn notices_pixels_and_copies_in_noscript_are_not() {
    let contents = [
        "No",
        "You need to enable JavaScript to run this app.",
        "<h1>Something went wrong</h1><p>Bitte aktivieren Sie JavaScript.</p><p>Thank you for your patience.</p>",
        "<main><h1>Sorry</h1><p>This site does not work without JavaScript.</p></main>",
        "<p>Your browser does not support scripts.</p>",
        "<p>このサイトではJavaScriptを有効にしてください。</p>",
        "<img src=pixel.gif alt=Pixel><style>p { color: red }</style>",
        "<iframe src=tags.html>",
        "</div><p><a href=/comments>View the discussion thread.</a>",
        "<article><p>We remove <b>spam</b> on sight!</p></article>",
        "<p>We remove spam on sight. We also ban bots.</p>",
    ];
    for content in contents {
        let html = format!("<div><noscript>{content}</noscript><p>We remove spam on sight.<p>We also ban bots.</div>");
        check(&[(&html, "We remove spam on sight.|We also ban bots.")]);
    }
    check(&[("<div hidden><noscript><article>No</article></noscript></div>", "")]);
}

#[test]
fn main_text_has_the_same_text() {
    let dams = paragraphs("dams");
    let rivers = paragraphs("rivers");
    let bodies = [
        format!("<!--$?--><template id=B:0></template><p>Loading</p><!--/$-->{rivers}"),
        format!("{dams}<div id=p class=is-hidden hidden aria-hidden=true>{rivers}</div>"),
        format!("{dams}<div role=tabpanel aria-hidden=true>{rivers}</div>"),
        format!(
            "{dams}<div hidden=until-found>{rivers}</div><p hidden>No, not this, though it is a long sentence.</p>"
        ),
        format!("<noscript>{dams}{rivers}</noscript>"),
        format!("<div><template shadowrootmode=open>{dams}<slot></slot></template>{rivers}</div>"),
    ];
    for body in bodies {
        for element in ["main", "article", "div"] {
            let html = format!(
                "<nav><a href=#p>Menu</a></nav><{element}>{body}</{element}><footer>Footer</footer><div hidden id=S:0>{dams}</div>"
            );
            assert_eq!(main_text(&html), visible_text(&format!("{dams}{rivers}")), "{html}");
        }
    }
}

/// Work in the square of these lengths would not end, and recursion would overflow the stack.
#[test]
fn long_chains_are_followed() {
    const LENGTH: usize = 20_000;
    let mut slots = "<template id=P:0></template>".to_owned();
    let mut panels = String::new();
    for n in 0..LENGTH {
        slots += &format!(
            "<div hidden id=S:{n}><div>A<template id=P:{}></template></div></div>",
            n + 1
        );
        panels += &format!("<p hidden id=p{n}><a href=#p{}>A</a></p>", n.wrapping_sub(1));
    }
    panels += &format!("<a href=#p{}></a>", LENGTH - 1);
    assert_eq!(main_text(&slots).len(), LENGTH);
    assert_eq!(visible_text(&panels).len(), LENGTH);
}

#[test]
fn no_mix_of_markers_repeats_text() {
    #[rustfmt::skip]
    let pieces = [
        "<!--$?--><template id=B:0></template>", "<!--/$-->", "<div hidden id=S:0>", "<template id=P:1></template>",
        "<div hidden id=S:1>", "</div>", "<div>", "<p>", "</template>", "<template shadowrootmode=open>", "<slot>",
        "</slot>", "<!--bl:1-->", "<!--/bl:1-->", "<template blazor-component-id=1>", "<noscript>", "</noscript>",
        "<article>", "<main>", "<a href=#S:0>", "<button aria-expanded=false>", "</button>", "<span id=afph0>",
        "<div id=af0>", "</span>", "<title>", "</title>", "<br hidden>", "<",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let html: String = (0..30)
            .map(|n| format!("{} w{n}w ", pieces[random.usize(..pieces.len())]))
            .collect();
        for text in [visible_text(&html).join(" "), main_text(&html).join(" ")] {
            assert!((0..30).all(|n| text.matches(&format!("w{n}w")).count() <= 1), "{html}");
        }
    }
}
