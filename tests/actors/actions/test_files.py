import base64
import contextlib
import stat
from pathlib import Path

import pytest
from tabwarden.protocol import faults

from ...harness.pages import look, pixel, ref

ATTACHMENT = {"Content-Type": "text/csv", "Content-Disposition": 'attachment; filename="report.csv"'}


def test_downloads_have_real_paths_and_sizes_and_overwrite_nothing(session, show, site):
    first, second = site.raw("a,b\n", ATTACHMENT), site.raw("other,file\n", ATTACHMENT)
    show(f"""<title>Stay</title><a id=link href={first}>Get</a><a id=tab href={second} target=_blank>Get</a><a id=blob download=../../made.txt>Get</a>
        <script>blob.href = URL.createObjectURL(new Blob(["from a blob"]))</script>""")
    results = [
        session.download(selector="#link"),
        session.navigate(second)["download"],
        session.download(selector="#tab"),
    ]
    results.append(session.download(selector="#blob"))
    # A user's Chrome allows one download for each click.
    session.click(x=300, y=300)
    results.append(session.download(url=session.evaluate("blob.href")))
    session.click("#link")
    results.append(session.download())
    contents = ["a,b\n", "other,file\n", "other,file\n", "from a blob", "from a blob", "a,b\n"]
    assert [(Path(each["path"]).read_text(), each["size"]) for each in results] == [
        (text, len(text)) for text in contents
    ]
    assert session.evaluate("document.title") == "Stay"


def test_downloads_are_private_and_in_their_sessions_folder(session, show, site):
    show("")
    urls = [site.raw("", ATTACHMENT), site.raw("", ATTACHMENT)]
    urls.append(site.raw("", {"Content-Disposition": 'attachment; filename="../../up.txt"'}))
    paths = [Path(session.download(url=url)["path"]) for url in urls]
    assert [path.name for path in paths[:2]] == ["report.csv", "report-1.csv"]
    assert {path.parent.name for path in paths} == {f"session-{session.name}"}
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600}


def test_a_download_that_cannot_be_kept_says_where_it_is(own_runtime, site, tmp_path):
    (tmp_path / "taken").touch()
    session = own_runtime(artifacts=tmp_path / "taken").session()
    with pytest.raises(faults.DownloadFailed, match="Not a directory") as caught:
        session.download(url=site.raw("a,b", ATTACHMENT))
    assert Path(caught.value.details["path"]).read_text() == "a,b"


def test_any_url_can_be_downloaded_with_the_sessions_own_cookies(rt, site, tmp_path):
    session = rt.session("..", isolated=True)
    session.navigate(site.page("<title>Stay</title><script>document.cookie = 'who=isolated; samesite=strict'</script>"))
    page = site.raw("<p>A page", suffix="-saved.html")
    result = session.download(url=site.raw("", {"Location": page}, 302), path=str(tmp_path))
    assert (Path(result["path"]).parent, Path(result["path"]).read_text()) == (tmp_path, "<p>A page")
    assert site.asked_for("-saved.html")[0]["headers"]["Cookie"] == "who=isolated"
    assert Path(session.download(url=page)["path"]).parent.name == "session-.."
    with pytest.raises(faults.DownloadFailed, match="404"):
        session.download(url=site.url("/missing"))
    with pytest.raises(faults.DownloadFailed, match="No download"):
        session.download(timeout_ms=200)
    assert session.evaluate("document.title") == "Stay"


def test_upload_takes_paths_relative_to_the_caller_and_the_server_gets_the_bytes(
    session, show, site, tmp_path, monkeypatch, name
):
    (tmp_path / "résumé.txt").write_bytes(b"first\x00file")
    (tmp_path / "b.txt").write_bytes(b"second file")
    monkeypatch.chdir(tmp_path)
    show(f"""<form method=post enctype=multipart/form-data action=/ok?{name}-upload><input id=many type=file name=a multiple hidden>
        <input id=one type=file name=b style=display:none><button type=button id=pick onclick=one.click()>Pick</button><button id=send>Send</button></form>""")
    for bad in ("missing.txt", "."):
        with pytest.raises(faults.InvalidArgs, match=r"args\.files"):
            session.upload("#many", ["b.txt", bad])
    with pytest.raises(faults.ElementActionFailed, match="one file"):
        session.upload("#one", ["b.txt", "b.txt"])
    assert session.evaluate("got") == []
    assert session.upload("#many", ["résumé.txt"])["files"] == ["résumé.txt"]
    assert session.upload("#pick", [tmp_path / "b.txt"])["files"] == ["b.txt"]
    session.click("#send")
    session.wait(url="-upload")
    body = site.asked_for(f"{name}-upload")[0]["body"]
    assert b"first\x00file" in body
    assert b"second file" in body


def test_upload_reaches_a_frame_and_fails_where_no_chooser_opens(session, show, site, tmp_path):
    (tmp_path / "a.txt").write_text("framed")
    frame = site.cross_site(
        "<input type=file aria-label=File onchange='window.file = this.files[0]; this.value = null'>"
    )
    show(f"<button id=dud>Dud</button><iframe src={frame}></iframe>")
    field = ref(look(session), 'button "File"')
    session.upload(field, [tmp_path / "a.txt"])
    assert session.evaluate("file.text()", field) == "framed"
    with pytest.raises(faults.ElementActionFailed, match="no file chooser"):
        session.upload("#dud", [tmp_path / "a.txt"], timeout_ms=1000)


def test_screenshots_give_their_size_and_scale(rt, name, site, tmp_path):
    session = rt.session(name, viewport={"width": 400, "height": 300, "deviceScaleFactor": 2})
    framed = site.cross_site(
        "<body style=margin:0><button style='margin:20px;width:30px;height:10px;border:0;background:blue'></button>"
    )
    session.navigate(
        site.page(
            f"<body style=margin:0><div style=height:1000px></div><div id=red style='width:50px;height:500px;background:red'></div><iframe style=display:block src={framed}></iframe>"
        )
    )
    button = ref(look(session), "button")
    pictures = [
        session.screenshot(),
        session.screenshot(full_page=True),
        session.screenshot(selector="#red"),
        session.screenshot(selector=button),
    ]
    assert [(each["width"], each["height"], each["scale"]) for each in pictures] == [
        (800, 600, 2),
        (800, 3308, 2),
        (100, 1000, 2),
        (60, 20, 2),
    ]
    saved = session.screenshot(path=str(tmp_path / "a.jpg"), quality=50)
    assert (saved["format"], saved["width"], saved["size"]) == ("jpeg", 800, (tmp_path / "a.jpg").stat().st_size)
    assert [
        pixel(session, *each) for each in ((pictures[1], 50, 2500), (pictures[2], 50, 990), (pictures[3], 30, 10))
    ] == [[255, 0, 0], [255, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize("options", [{"full_page": True}, {"selector": "main"}], ids=["page", "element"])
def test_a_picture_shows_a_cross_site_frame_beyond_the_viewport_and_leaves_the_view_as_it_was(
    session, show, site, options
):
    framed = site.cross_site("<body style=background:lime>")
    show(
        f"<body style=margin:0><main><div style=height:3000px></div><iframe style=display:block src={framed}></iframe></main>"
    )
    view = "[innerWidth, innerHeight, scrollY]"
    before = session.evaluate(f"scrollTo(0, 200); {view}")
    picture = session.screenshot(**options)
    assert session.evaluate(view) == before
    assert (picture["height"], pixel(session, picture, 150, 3075)) == (3154, [0, 255, 0])


def test_a_picture_that_is_cut_short_leaves_the_view_as_it_was(session, show, site):
    show(f"<div style=height:9000px></div><iframe src={site.cross_site('Far')}></iframe>")
    view = "[innerHeight, scrollY]"
    before = session.evaluate(f"scrollTo(0, 200); {view}")
    for timeout_ms in range(10, 250, 30):
        with contextlib.suppress(faults.OutcomeUnknown):
            session.screenshot(full_page=True, timeout_ms=timeout_ms)
        assert session.evaluate(view) == before


def test_a_page_that_grows_with_the_viewport_is_pictured_at_its_own_size(session, show, site):
    show(
        f"<body style=margin:0><div style=height:100vh></div><iframe style=display:block src={site.cross_site('')}></iframe>"
    )
    height = session.evaluate("innerHeight")
    assert session.screenshot(full_page=True)["height"] == height + 154
    assert session.evaluate("innerHeight") == height


def test_annotate_draws_refs_and_leaves_the_page_as_it_was(session, show):
    show("<button style='position:fixed;left:100px;top:100px;width:80px;height:40px'>Go</button>")
    before, html = session.screenshot(), session.get(property="html")
    picture = session.screenshot(annotate=True)
    assert picture["tree"] == look(session)
    assert (session.screenshot()["data"], session.get(property="html")) == (before["data"], html)
    assert base64.b64decode(picture["data"]) != base64.b64decode(before["data"])
    assert pixel(session, picture, 100, 92) == [0xE0, 0, 0x70]


def test_save_as_pdf_writes_a_pdf_named_after_the_page(session, show):
    show("<title>../Bill/2027</title><h1>Total</h1>")
    results = [session.save_as_pdf(), session.save_as_pdf(landscape=True)]
    assert [Path(each["path"]).name for each in results] == ["_Bill_2027.pdf", "_Bill_2027-1.pdf"]
    data = Path(results[0]["path"]).read_bytes()
    assert (data[:5], len(data)) == (b"%PDF-", results[0]["size"])


def test_a_click_that_opens_a_file_chooser_says_so(session, show, tmp_path):
    (tmp_path / "a.txt").write_text("chosen")
    show("<input id=field type=file multiple hidden><button id=pick onclick=field.click()>Pick</button><p>Text")
    assert session.click("#pick")["fileChooser"]["multiple"] is True
    assert "fileChooser" not in session.click("p")
    assert "fileChooser" not in session.upload("#pick", [tmp_path / "a.txt"])
    assert session.evaluate("field.files[0].text()") == "chosen"
    assert "fileChooser" in session.click("#pick")


@pytest.mark.parametrize("framed", [False, True])
@pytest.mark.parametrize("cancel", ["event.preventDefault()", "event.stopPropagation()"])
def test_upload_to_a_drop_zone_gives_the_page_the_file(session, show, site, tmp_path, framed, cancel):
    (tmp_path / "a.txt").write_text("dropped")
    zone = f"""<div role=button ondragover=event.preventDefault() ondrop="{cancel}; window.file = event.dataTransfer.files[0]">Zone</div>"""
    show(f"<iframe src={site.cross_site(zone)}></iframe>" if framed else zone)
    target = ref(look(session), 'button "Zone"')
    assert session.upload(target, [tmp_path / "a.txt"], timeout_ms=5000)["files"] == ["a.txt"]
    assert session.evaluate("file.text()", target) == "dropped"
    assert len(session.list_tabs()["tabs"]) == 1


def test_upload_fails_on_a_page_that_only_swallows_drops(session, show, tmp_path):
    (tmp_path / "a.txt").touch()
    show("<p>Text</p><script>ondragover = ondrop = (event) => event.preventDefault()</script>")
    with pytest.raises(faults.ElementActionFailed, match="no dropped files"):
        session.upload("p", [tmp_path / "a.txt"], timeout_ms=3000)


@pytest.mark.parametrize("kind", ["application/pdf", "text/plain"])
@pytest.mark.parametrize("target", ["_self", "_blank"])
def test_download_of_a_link_to_a_file_that_the_browser_would_show_gives_the_file(session, show, site, kind, target):
    url = site.raw("%PDF-1.4 inline", {"Content-Type": kind, "Content-Disposition": 'inline; filename="paper.pdf"'})
    show(f"<title>Stay</title><a href={site.raw('', {'Location': url}, 302)} target={target}>Paper</a>")
    result = session.download(selector="a", timeout_ms=8000)
    assert (result["filename"], Path(result["path"]).read_text()) == ("paper.pdf", "%PDF-1.4 inline")
    assert session.evaluate("document.title") == "Stay"
