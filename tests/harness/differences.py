"""Where a kind of browser is known to differ from a managed Chrome. docs/browsers.md tells users of each."""

_FIREFOX_HANGS = "BiDi cannot stop a script"
_FIREFOX_HIDDEN = "BiDi shows neither listeners nor closed shadow roots"
_USERS_FOLDER = "a browser that is not ours keeps its own download folder"
_LATE = "the extension attaches to a popup only after it has begun to load"

# Whether these fail depends on who wins a race.
RACES = (
    "a_popup_that_alerts_as_it_loads",
    "a_picture_that_is_cut_short",
    "recording_covers",
    "[monaco",
    "on_an_event_stream[20",
    "in_a_new_tab_by_modifier",
    "a_near_deadline_gives_the_complete_rows",
)

# By a part of the test's name. The others must still fail, so that this list cannot go stale.
DIFFERENCES = {
    "endpoint": {
        "downloads_are_private": _USERS_FOLDER,
    },
    "extension": {
        "downloads_are_private": _USERS_FOLDER,
        "a_popup_that_alerts_as_it_loads": _LATE,
        "recording_covers": "through the extension, a worker may run before the recorder has reached it",
    },
    "node": {"a_fault_that_cuts_a_long_address": "a deadline is answered here, without the node's note on its cause"},
    "shell": {
        "a_pdf_is_named": "the shell has no PDF viewer",
        "a_pdf_does_not_have_the_secret": "the shell leaves a frame of another site out of a PDF",
        "reported_once[notifications]": "the shell refuses notifications with the answer `default`",
    },
    "firefox": {
        "the_same_deadline": _FIREFOX_HANGS,
        "the_same_abort": _FIREFOX_HANGS,
        "the_page_may_be_half_changed": _FIREFOX_HANGS,
        "clearing_timers_spares": _FIREFOX_HANGS,
        "a_loop_left_behind": _FIREFOX_HANGS,
        "a_cancel_token_stops": _FIREFOX_HANGS,
        "in_the_last_100_ms[wait-args1": _FIREFOX_HANGS,
        "a_react_application": _FIREFOX_HIDDEN,
        "the_screen_returns_to_the_opener": "Its popups lack the session's viewport, and it cannot scale a picture.",
        "clickable_without_a_role": _FIREFOX_HIDDEN,
        "its_listeners_would_hear": _FIREFOX_HIDDEN,
        "a_list_that_listens": _FIREFOX_HIDDEN,
        "shadow_roots_are_read": _FIREFOX_HIDDEN,
        "a_picture_that_is_cut_short": "the page does not answer until Firefox has drawn the picture",
        "every_long_result_is_cut": "the console is unsupported, which a tool returns and does not raise",
        "pictures_are_bounded": "scaling is unsupported, which a tool returns and does not raise",
        "[monaco": "this editor does not always take a paste there, and `fill` and `edit` say so",
        "on_a_websocket": "BiDi does not report a stream's messages",
        "on_an_event_stream[now]": "BiDi does not report a stream's messages",
        "on_an_event_stream[20": "BiDi does not report a stream's messages",
        "for_the_icon": "BiDi does not tell the browser's own requests from the page's",
        "in_a_new_tab_by_modifier": "the new tab is reported before its navigation has begun",
        "a_near_deadline_gives_the_complete_rows": "the grid's height changes by a scroll bar's, soon after it is drawn",
        "opens_a_file_chooser": "the Firefox driver does not hear of file choosers",
        "reported_once[midi]": "Firefox refuses MIDI without a request for the permission",
        "gives_a_clear_fault[None-http]": "Firefox's fault does not name `proxy`",
        "gives_a_clear_fault[None-https]": "Firefox's fault does not name `proxy`",
        "in an image map": "Firefox's hit test finds the image and not its area",
    },
}

# What each kind answers with `unsupported`, by a part of the fault's message. A test that meets one is skipped.
UNSUPPORTED = {
    "endpoint": ["Only a managed Chrome can take"],
    "extension": ["cannot make a separate cookie jar", "Fetch.enable is not available", "cannot control its pages"],
    "node": ["cannot be recorded from here", "do not cross to a node"],
    "firefox": [
        "cannot list a tab's history",
        "cannot take this session option",
        "cannot print to PDF",
        "cannot upload files",
        "cannot download files",
        "cannot record requests",
        "cannot read the console",
        "cannot save or load storage",
        "cannot emulate devices",
        "cannot block requests",
        "cannot control its pages",
        "cannot take DevTools Protocol commands",
        "cannot finish a native drag",
        "cannot scale a picture",
        "cannot use a page's tools",
        "pages share its own clipboard",
        "cannot send a form again",
        "has no node ids",
        "does not give its accessibility tree",
    ],
}
