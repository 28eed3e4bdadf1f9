"""A Streamlit application of three pages. It writes what its server has got to `saved.json`."""

import json
from pathlib import Path

import streamlit as st


def settings():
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


def sales():
    revenues = json.loads(Path("revenues.json").read_text())
    region = st.sidebar.selectbox("Region", list(revenues))
    year = st.sidebar.radio("Year", list(revenues[region]))
    st.title("Sales")
    st.metric(f"Revenue of {region} in {year}", revenues[region][year])


def support():
    st.title("Support")
    if question := st.chat_input("Ask a question"):
        Path("saved.json").write_text(json.dumps(question))
        st.chat_message("user").write(question)
        st.chat_message("assistant").write(f"Your ticket is {json.loads(Path('ticket.json').read_text())}.")


st.navigation([settings, sales, support]).run()
