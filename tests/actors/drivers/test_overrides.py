"""What a page and its server learn of an emulated browser."""

import pytest

HINTS = """navigator.userAgentData.getHighEntropyValues(['model', 'platformVersion', 'uaFullVersion']).then((hints) =>
  [hints.brands.map((each) => `${each.brand} ${each.version}`), hints.platform, hints.platformVersion, hints.model,
   hints.mobile, hints.uaFullVersion])"""
WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"


@pytest.mark.parametrize(
    ("user_agent", "hints"),
    [
        (
            f"Mozilla/5.0 (Linux; Android 14; Pixel 8) {WEBKIT} Chrome/131.0.1.2 Mobile Safari/537.36",
            [["Chromium 131", "Google Chrome 131", "Not.A/Brand 99"], "Android", "14", "Pixel 8", True, "131.0.1.2"],
        ),
        (
            f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0",
            [["Chromium 140", "Microsoft Edge 140", "Not.A/Brand 99"], "Windows", "10.0", "", False, "140.0.0.0"],
        ),
        ("Mozilla/5.0 (X11; Linux x86_64; rv:150.0) Gecko/20100101 Firefox/150.0", [[], "", "", "", False, ""]),
    ],
    ids=["android", "edge", "firefox"],
)
def test_client_hints_follow_the_user_agent_and_come_back_with_the_browsers_own(session, show, user_agent, hints):
    show("")
    # A browser that cannot emulate has no client hints either, and says so here.
    session.emulate(color_scheme="light")
    own = session.evaluate(HINTS)
    session.emulate(user_agent=user_agent)
    show("")
    assert session.evaluate(HINTS) == hints
    session.emulate(user_agent="", locale="de-DE")
    show("")
    assert session.evaluate(HINTS) == own


def test_cookies_are_listed_from_the_sessions_own_jar(rt, site, link):
    shared, apart = rt.session("shared", browser=link), rt.session("apart", browser=link, isolated=True)
    for session, name in ((shared, "jar_shared"), (apart, "jar_apart")):
        session.navigate(site.page(f"<script>document.cookie = '{name}=1; max-age=60'</script>"))
    assert [cookie["name"] for cookie in apart.cookies(all=True)["cookies"]] == ["jar_apart"]
    shared.evaluate("document.cookie = 'jar_shared=; max-age=0'")
