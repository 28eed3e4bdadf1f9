"""The Gymnasium environments, on the headless shell."""

import json
import re

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from tabwarden.runtime import Client
from tabwarden.runtime.gym import BrowserEnv, BrowserVectorEnv, Task, miniwob_names
from tabwarden.runtime.gym.elements import split_boxes

from ...harness import internals
from ...harness.processes import Daemon

LOGIN = "tabwarden/miniwob.login-user"
FORM = """<body style="margin:0;background:red"><input aria-label=Name value=Ada required
  style="all:unset;position:absolute;left:10px;top:120px;width:100px;height:30px">
<label><input type=checkbox checked>Keep</label><p>See <a href=#>the "terms"</a> now, box=1,2,3,4</p>
<button id=win onclick="window.won = true">Win</button><button id=hang onclick="for (;;);">Hang</button>
<button id=ask onclick="window.won = confirm('Sure?')">Ask</button>"""
LEAVE = """async () => {
  document.cookie = "a=1; max-age=999";
  localStorage.a = sessionStorage.a = name = 1;
  await new Promise((resolve) => (indexedDB.open("a").onsuccess = resolve));
  await caches.open("a");
  await navigator.serviceWorker.register(WORKER);
  await navigator.clipboard.writeText("copied");
}"""
FIND = """async () => ({
  cookies: document.cookie, storage: localStorage.length + sessionStorage.length, name,
  databases: (await indexedDB.databases()).length, caches: (await caches.keys()).length,
  workers: (await navigator.serviceWorker.getRegistrations()).length,
  permission: (await navigator.permissions.query({name: "geolocation"})).state === "granted",
})"""


def act(action, **args):
    return {"action": action, "args": args}


def task_on(url):
    def setup(session, seed):
        session.navigate(url)
        return f"Win with {seed}"

    def reward(session):
        won = session.evaluate("window.won === true")
        return float(won), won

    return Task(setup, reward, {"viewport": {"width": 400, "height": 300}})


def log_in(goal, elements):
    user, password = re.findall(r'"(.*?)"', goal)
    first, second, button = (element["ref"] for element in elements)
    return [
        act("fill", selector=first, value=user),
        act("fill", selector=second, value=password),
        act("click", selector=button),
    ]


@pytest.fixture
def env(shell, site):
    with BrowserEnv(task_on(site.page(FORM)), runtime=shell, screenshot=True, timeout_ms=3000) as env:
        yield env


def test_it_passes_gymnasiums_checks(shell):
    with gymnasium.make(LOGIN, runtime=shell, screenshot=True, render_mode="rgb_array") as env:
        check_env(env.unwrapped)


def test_miniwob_is_registered_whole_and_scored_by_its_pages():
    assert len(miniwob_names()) >= 133
    assert all(f"tabwarden/miniwob.{name}" in gymnasium.registry for name in miniwob_names())
    with gymnasium.make(LOGIN) as env:
        seen, _ = env.reset(seed=1)
        outcomes = [env.step(json.dumps(action))[1:4] for action in log_in(seen["goal"], seen["elements"])]
        assert outcomes == [(0, False, False), (0, False, False), (1, True, False)]
        other, _ = env.reset(seed=2)
        assert other["goal"] != seen["goal"]
        assert env.step(act("click", selector="#subbtn"))[1:3] == (-1, True)


def test_an_observation_has_the_tree_its_elements_and_a_picture(env):
    seen, _ = env.reset(seed=5)
    assert seen in env.observation_space
    assert (seen["goal"], seen["tree"]) == ("Win with 5", env.session.snapshot()["tree"])
    assert [each["ref"] for each in seen["elements"]] == re.findall(r"@e\d+", seen["tree"])
    field, box, link = seen["elements"][:3]
    assert (field["role"], field["name"], field["state"], field["value"]) == ("textbox", "Name", ("required",), "Ada")
    assert (list(field["box"]), box["state"], link["name"]) == ([10, 120, 100, 30], ("checked",), 'the "terms"')
    assert list(seen["screenshot"][299, 399]) == [255, 0, 0]


@given(*[st.text(' "\\[]=~,()1abox')] * 3)
def test_no_text_of_a_page_changes_how_its_elements_are_read(prose, name, value):
    control = f"textbox {json.dumps(name)} @e1 focused value={json.dumps(value)}"
    tree, (element,) = split_boxes(f"{prose} [{control} box=-1,2,3,4] {prose}")
    assert tree == f"{prose} [{control}] {prose}"
    assert (element["role"], element["name"], element["value"], element["state"]) == (
        "textbox",
        name,
        value,
        ("focused",),
    )


def test_a_bad_action_or_a_dialog_is_reported_and_the_episode_goes_on(env):
    env.reset()
    for action, code in [
        ("{", "invalid_request"),
        ({"args": {}}, "invalid_request"),
        (act("evaluate", code="won = true"), "forbidden"),
        (act("click", selector="@e999"), "stale_ref"),
        (act("click", selector="#ask"), "dialog_open"),
    ]:
        seen, *outcome, info = env.step(action)
        assert (outcome, info["fault"], bool(seen["error"])) == ([0, False, False], code, True)
        assert seen in env.observation_space
    assert env.step(act("dialog", accept=True))[1:3] == (1, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(act("snapshot"))


@pytest.mark.parametrize("how", ["hang", "crash"])
def test_a_broken_page_truncates_its_episode_and_the_next_begins_clean(env, shell, how):
    first, _ = env.reset(seed=1)
    if how == "crash":
        tab = internals.driver(shell, "shell")._held[env.session.list_tabs()["tabs"][0]["tabId"]]
        internals.on_hub(shell, lambda: tab.session.send("Page.crash"))
    seen, *outcome, _ = env.step(act("click", selector="#hang"))
    assert (outcome, bool(seen["error"]), seen in env.observation_space) == ([0, False, True], True, True)
    assert env.reset(seed=1)[0]["tree"] == first["tree"]
    assert env.step(act("click", selector="#win"))[1:4] == (1, True, False)


@pytest.mark.parametrize("permissions", [[], ["geolocation"]])
def test_nothing_of_one_episode_is_seen_by_the_next(shell, site, permissions):
    worker = site.raw("", {"Content-Type": "text/javascript"})
    cached = site.raw("", {"Content-Type": "text/javascript", "Cache-Control": "max-age=999"}, suffix="-cached")
    url = site.page(f"<script>WORKER = '{worker}'</script><script src={cached}></script>")
    with BrowserEnv(task_on(url), runtime=shell) as env:

        def traces():
            return env.session.evaluate(FIND) | {"clipboard": env.session.clipboard("read")["text"]}

        env.reset(options={"permissions": permissions})
        env.session.navigate(url)
        env.session.evaluate(LEAVE)
        assert [name for name, left in traces().items() if not left] == ["permission"] * (not permissions)
        assert len(site.asked_for(cached.rpartition("/")[2])) == 1
        env.reset()
        assert [name for name, left in traces().items() if left] == []
        assert len(site.asked_for(cached.rpartition("/")[2])) == 2
    assert shell.sessions() == []


def test_session_options_pass_through_and_steps_are_limited(shell, site):
    with BrowserEnv(task_on(site.page(FORM)), runtime=shell, locale="de-DE", max_steps=1) as env:
        for options, language in [({"locale": "fr-FR"}, "fr-FR"), (None, "de-DE")]:
            env.reset(options=options)
            assert env.session.evaluate("navigator.language") == language
            assert env.step(act("snapshot"))[2:4] == (False, True)


def test_in_a_vector_a_hang_ends_one_episode_and_the_next_step_resets_it(shell, site):
    envs = BrowserVectorEnv(task_on(site.page(FORM)), 3, runtime=shell, screenshot=True, timeout_ms=3000)
    seen, _ = envs.reset(seed=7)
    assert (seen["goal"], seen in envs.observation_space) == (("Win with 7", "Win with 8", "Win with 9"), True)
    outcome = envs.step([act("click", selector=each) for each in ("#win", "#hang", "a")])[1:4]
    assert [list(each) for each in outcome] == [[1, 0, 0], [True, False, False], [False, True, False]]
    assert list(envs.step([act("click", selector="#win")] * 3)[1]) == [0, 0, 1]
    assert list(envs.step([act("click", selector="#win")] * 3)[1]) == [1, 1, 0]
    envs.close()
    assert shell.sessions() == []


def test_a_vector_runs_on_a_daemon_with_a_connection_for_each_session(tmp_path):
    with (
        Daemon(tmp_path, "--browser", "shell=shell") as daemon,
        Client(daemon.url, daemon.token, by_session=True) as client,
    ):
        envs = gymnasium.make_vec(LOGIN, 2, runtime=client)
        for seed in (0, 2):
            seen, _ = envs.reset(seed=seed)
            rewards = [
                envs.step(actions)[1] for actions in zip(*map(log_in, seen["goal"], seen["elements"]), strict=True)
            ]
            assert list(rewards[-1]) == [1, 1]
        envs.close()
        assert client.sessions() == []
