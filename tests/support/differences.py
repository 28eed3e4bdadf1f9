"""Where a kind of browser is known to differ from a managed Chrome. docs/browsers.md tells users of each."""

_FIREFOX_HANGS = "BiDi cannot stop a script"
_FIREFOX_HIDDEN = "BiDi shows neither listeners nor closed shadow roots"
_LATE = "the extension attaches to a popup only after it has begun to load"

# Whether this one fails depends on who wins that race.
RACES = ("a_popup_that_alerts_as_it_loads",)

# By a part of the test's name. The others must still fail, so that this list cannot go stale.
DIFFERENCES = {
    "endpoint": {"downloads_have_real_paths": "a browser that is not ours keeps its own download folder"},
    "extension": {
        "downloads_have_real_paths": _LATE,
        "a_popup_that_alerts_as_it_loads": _LATE,
        "upload_reaches_a_frame": "Playwright cannot reach a cross-site frame through the extension",
        "evaluate_is_stopped[setInterval": "Chrome drops input while a script is paused to be stopped",
        "evaluate_is_stopped[requestAnimationFrame": "Chrome drops input while a script is paused to be stopped",
        "navigate_gets_away_from_a_page_that_loops": "the status is not known after a renderer has been replaced",
        "a_navigation_that_comes_to_nothing": "Chrome ends an extension's session at a mailto: link",
        "raw_commands_have_wedged": "raw commands share the tab's one session, and get no Fetch events",
    },
    "firefox": {
        "the_page_may_be_half_changed": _FIREFOX_HANGS,
        "clearing_timers_spares": _FIREFOX_HANGS,
        "a_loop_left_behind": _FIREFOX_HANGS,
        "a_cancel_token_stops": _FIREFOX_HANGS,
        "in_the_last_100_ms[wait-args1": _FIREFOX_HANGS,
        "an_unresponsive_tab_fails_at_once": "Firefox goes on answering during a synchronous request",
        "a_react_application": _FIREFOX_HIDDEN,
        "clickable_without_a_role": _FIREFOX_HIDDEN,
        "a_list_that_listens": _FIREFOX_HIDDEN,
        "shadow_roots_are_read": _FIREFOX_HIDDEN,
        "a_selected_frame_is_where": "BiDi does not tell a frame's name",
        "observe_is_bounded": "`observe` does not see the page's timers",
        "a_batch_runs_in_order": "the engine is called bidi",
        "in an image map": "Firefox's hit test finds the image and not its area",
        "native_drag_and_drop": "BiDi's mouse starts no native drag",
        "replaces_built_ins": "`evaluate` uses the page's JSON.stringify",
        "names_a_failure": "Firefox has other names for network errors",
        "reload_replaces_an_unresponsive": "a tab that was opened again has no history",
    },
}
