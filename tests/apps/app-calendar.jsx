// A month in FullCalendar. An event can be dragged, and a click on a day asks for a new one.
import { Calendar } from "fullcalendar";
import { load, store } from "./shared/data.js";
import { shell, tell } from "./shared/shell.js";

const place = shell("Team calendar");

load("events").then((events) => {
  const save = () =>
    store("events", calendar.getEvents().map(({ title, startStr }) => ({ title, start: startStr }))).then(() => tell("Saved"));
  const calendar = new Calendar(place, {
    initialDate: "2030-03-01",
    height: "100%",
    headerToolbar: { left: "prev,next today", center: "title", right: "dayGridMonth,timeGridWeek,listWeek" },
    editable: true,
    selectable: true,
    events,
    select({ startStr }) {
      const title = prompt("Event title:");
      if (title) calendar.addEvent({ title, start: startStr });
      calendar.unselect();
    },
    eventAdd: save,
    eventChange: save,
  });
  calendar.render();
});
