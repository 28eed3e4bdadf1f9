"""A Streamlit page. It writes what its server has got to `saved.json`."""

import json
from pathlib import Path

import streamlit as st

with st.form("settings"):
    values = {
        "name": st.text_input("Name"),
        "threshold": st.slider("Threshold", 0, 100, 10),
        "count": st.number_input("Count", value=1),
        "notes": st.text_area("Notes"),
        "agree": st.checkbox("Agree"),
        "city": st.selectbox("City", [f"City {number}" for number in range(1000)]),
        "tags": st.multiselect("Tags", ["red", "green", "blue"]),
    }
    if st.form_submit_button("Save"):
        Path("saved.json").write_text(json.dumps(values))
        st.write("Settings stored")
