import time

import pytest
from tabwarden.protocol.faults import InvalidArgs, OutcomeUnknown, StateMismatch, WaitTimeout

from ...harness.processes import eventually

START = "2030-01-31T09:00:00Z"
START_MS = 1896080400000
SAMPLE = "[Date.now(), Math.random(), crypto.getRandomValues(new Uint32Array(1))[0], crypto.randomUUID()]"


def pause(session):
    session.configure(clock={"time": START, "paused": True})
    return session


def test_a_paused_page_stands_still_until_its_clock_is_moved(session, show):
    paused = pause(session)
    show("""<script>var ticks = 0, drawn = 0, slow = 0; setInterval(() => ticks++, 10); setTimeout(() => slow++, 3e6);
      (function draw() { drawn++; requestAnimationFrame(draw); })()</script>""")
    paused.hover("html", observe=True)
    before = paused.evaluate("[Date.now(), performance.now(), ticks, drawn]")
    time.sleep(0.2)
    assert paused.evaluate("[Date.now(), performance.now(), ticks, drawn]") == before
    assert before[:3] == [START_MS, 0, 0]
    assert paused.clock(advance_ms=1000) == {"time": "2030-01-31T09:00:01.000Z", "paused": True}
    assert paused.evaluate("[ticks, slow, drawn > 60]") == [100, 0, True]


def test_a_wait_passes_in_page_time_and_later_documents_go_on_from_there(session, show):
    paused = pause(session)
    show("<script>setTimeout(() => document.body.append('late'), 3e6)</script>")
    with pytest.raises(WaitTimeout, match="clock is paused"):
        paused.wait(text="late", timeout_ms=500)
    paused.wait(ms=3_000_000, text="late")
    show("<script>var born = [Date.now(), performance.now()]</script>")
    assert paused.evaluate("born") == [START_MS + 3_000_000, 0]


def test_observe_moves_the_clock_as_far_as_the_reaction_needs(session, show):
    paused = pause(session)
    show("""<button id=go>Go</button><script>setInterval(() => {}, 50);
      const poll = () => setTimeout(poll, 200); poll();
      go.onclick = () => setTimeout(() => fetch('/ok?delay=50').then(() => {
        go.ariaBusy = true;
        setTimeout(() => { go.ariaBusy = false; document.body.append('done'); }, 2000);
      }), 700.5)</script>""")
    result = paused.click("#go", observe=True)
    assert "done" in result["diff"] and result["settled"]
    assert paused.evaluate("Date.now()") == START_MS + 2700


def test_observe_says_so_when_a_reaction_outlasts_its_page_time(session, show):
    paused = pause(session)
    show("<button id=go onclick='const next = (n) => setTimeout(next, 900 + n, n + 1); next(0)'>Go</button>")
    result = paused.click("#go", observe=True)
    assert (result["settled"], result["pending"][0]) == (False, "a timer")
    assert paused.evaluate("Date.now()") == START_MS + 3000


def test_frames_popups_and_workers_share_the_clock_and_follow_the_seed(session, site):
    tell = f"setTimeout(() => fetch('/told?' + JSON.stringify([WHO, ...{SAMPLE}])), 5000); fetch('/ready')"
    frames = [site.page(f"<script>WHO = '{host}'; {tell}</script>", host=host) for host in ("localhost", "127.0.0.1")]
    worker = site.raw(f"WHO = 'worker'; {tell}", {"Content-Type": "text/javascript"})
    popup = site.page(f"<script>WHO = 'popup'; {tell}</script>")
    url = site.page(f"""<iframe src={frames[0]}></iframe><iframe src={frames[1]}></iframe>
      <a href={popup} target=_blank>Open</a><script>new Worker('{worker}')</script>""")

    def run(seed):
        site.requests.clear()
        session.configure(clock={"time": START, "paused": True}, seed=seed)
        session.navigate(url)
        session.click("a")
        eventually(lambda: len(site.asked_for("/ready")) == 4)
        assert not site.asked_for("/told")
        session.clock(advance_ms=5000)
        eventually(lambda: len(site.asked_for("/told")) == 4)
        session.close()
        return sorted(each["path"] for each in site.asked_for("/told"))

    first = run(0)
    assert all(f",{START_MS + 5000}," in each for each in first)
    assert len({each.rpartition(",")[2] for each in first}) == 4
    assert run(0) == first
    assert not set(run(1)) & set(first)


def test_a_running_clock_shifts_the_date_and_leaves_timers_real(session, show):
    session.configure(clock={"time": START_MS})
    show("<script>setTimeout(() => document.body.append('ran'), 30)</script>")
    session.wait(text="ran")
    session.clock(advance_ms=86_400_000)
    assert 0 < session.evaluate("+new Date()") - START_MS - 86_400_000 < 60_000


def test_the_lists_of_real_libraries_work_under_a_paused_clock(session, site):
    paused = pause(session)
    paused.navigate(site.app("antd"), observe=True)
    for name, label in {"plain": "Cherry", "search": "Item 900", "muiPlain": "Plum", "remote": "Plum"}.items():
        paused.select_option(f"#{name}", label, timeout_ms=8000)
        assert paused.evaluate(f"state.{name}").lower() == label.lower().replace(" ", "-")


def test_a_list_gets_the_time_that_its_search_waits_for(session, show):
    paused = pause(session)
    show("""<input id=c role=combobox aria-controls=l aria-expanded=true><ul id=l role=listbox></ul><script>let timer;
      c.oninput = () => { clearTimeout(timer); timer = setTimeout(() => l.innerHTML = "<li role=option>Bern", 300) };
      l.onclick = () => { c.value = window.picked = "Bern"; l.innerHTML = ""; c.ariaExpanded = false }</script>""")
    paused.select_option("#c", "Bern")
    assert paused.evaluate("[picked, Date.now()]") == ["Bern", START_MS + 300]


def test_a_drag_gives_a_paused_list_the_time_to_reorder_itself(session, show):
    paused = pause(session)
    items = "".join(f"<li style=padding:12px>{letter}" for letter in "ABC")
    show(f"""<ul id=list>{items}</ul><script src=/npm/sortablejs/Sortable.min.js></script>
      <script>new Sortable(list, {{forceFallback: true}})</script>""")
    paused.drag('text="A"', 'text="C"', "after")
    assert paused.evaluate("list.textContent") == "BCA"


def test_a_timer_that_hangs_or_asks_does_not_wedge_the_tab(session, show):
    paused = pause(session)
    show("""<script>setTimeout(() => alert('hello'), 10); setTimeout(() => document.body.append('after'), 20);
      setInterval(() => { for (;;); }, 1000)</script>""")
    assert paused.clock(advance_ms=100)["dialog"]["message"] == "hello"
    paused.dialog(accept=True)
    paused.wait(text="after")
    with pytest.raises(OutcomeUnknown):
        paused.clock(advance_ms=5000, timeout_ms=300)
    show("<p>Next")
    assert paused.evaluate("Date.now()") == START_MS + 5100


def test_timers_that_cannot_all_run_in_time_are_reported(session, show):
    paused = pause(session)
    show("<script>setInterval(() => {}, 1)</script>")
    with pytest.raises(WaitTimeout, match="missed turns"):
        paused.clock(advance_ms=10**9, timeout_ms=1500)
    assert paused.evaluate("Date.now()") == START_MS + 10**9


def test_bad_or_late_options_are_refused(session, show):
    with pytest.raises(InvalidArgs, match="2030-01-31"):
        session.configure(clock={"time": "tomorrow"})
    show("<p>Real")
    with pytest.raises(StateMismatch, match="option `clock`"):
        session.clock(advance_ms=1)
    with pytest.raises(StateMismatch, match="`seed` cannot change"):
        session.configure(seed=0)
