// An account area on MUI. The address's fragment names the page.
import * as M from "@mui/material";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { load, SECTIONS, store } from "./shared/data.js";

const COUNTRIES = ["Austria", "Brazil", "Canada", "Denmark", "Guinea", "Guinea-Bissau", "Japan", "Norway", "Peru"];
const Icon = () => <M.SvgIcon><path d="M3 18h18v-2H3zm0-5h18v-2H3zm0-7v2h18V6z" /></M.SvgIcon>;

// The values of a form, the controls that set them, and a button that saves them.
function useForm(initial) {
  const [values, setValues] = useState(initial);
  const [saved, setSaved] = useState(false);
  const set = (key, value) => setValues((old) => ({ ...old, [key]: value }));
  const typed = (key) => ({ value: values[key], onChange: (event) => set(key, event.target.value) });
  const given = (key) => ({ value: values[key], onChange: (_, value) => set(key, value) });
  return {
    given,
    text: (key, label) => <M.TextField key={key} label={label} {...typed(key)} />,
    select: (key, label, names) => (
      <M.TextField key={key} select label={label} {...typed(key)}>
        {names.map((name) => <M.MenuItem key={name} value={name}>{name}</M.MenuItem>)}
      </M.TextField>
    ),
    radios: (key, names) => (
      <M.RadioGroup row {...typed(key)}>
        {names.map((name) => <M.FormControlLabel key={name} value={name} label={name} control={<M.Radio />} />)}
      </M.RadioGroup>
    ),
    toggle: (key, label, Control) => (
      <M.FormControlLabel label={label} control={<Control checked={values[key]} onChange={(_, on) => set(key, on)} />} />
    ),
    save: (label) => (
      <>
        <M.Button variant="contained" onClick={() => store("saved", values).then(() => setSaved(true))}>{label}</M.Button>
        <M.Snackbar open={saved} message="Saved" />
      </>
    ),
  };
}

function Profile() {
  const form = useForm({ name: "Guest", role: "Viewer", country: null, skills: [], digest: false });
  const input = (label) => (props) => <M.TextField {...props} label={label} />;
  return (
    <>
      {form.text("name", "Full name")}
      {form.select("role", "Role", ["Viewer", "Editor", "Owner"])}
      <M.Autocomplete options={COUNTRIES} renderInput={input("Country")} {...form.given("country")} />
      <M.Autocomplete multiple options={["Go", "Python", "Rust", "SQL"]} renderInput={input("Skills")} {...form.given("skills")} />
      {form.toggle("digest", "Weekly digest", M.Switch)}
      {form.save("Save")}
    </>
  );
}

function Feedback() {
  const form = useForm({ likely: 30, stars: null, comment: "" });
  return (
    <>
      <M.Typography id="likely">Likely to recommend</M.Typography>
      <M.Slider aria-labelledby="likely" valueLabelDisplay="auto" {...form.given("likely")} />
      <M.Typography component="legend">Service</M.Typography>
      <M.Rating name="stars" {...form.given("stars")} />
      {form.text("comment", "Comment")}
      {form.save("Send")}
    </>
  );
}

function Checkout() {
  const form = useForm({ street: "", city: "", country: "", shipping: "Standard", terms: false });
  const [step, setStep] = useState(0);
  const steps = {
    Address: <>{form.text("street", "Street")}{form.text("city", "City")}{form.select("country", "Country", COUNTRIES)}</>,
    Shipping: form.radios("shipping", ["Standard", "Express", "Pickup"]),
    Confirm: form.toggle("terms", "I accept the terms", M.Checkbox),
  };
  return (
    <>
      <M.Stepper activeStep={step}>
        {Object.keys(steps).map((name) => <M.Step key={name}><M.StepLabel>{name}</M.StepLabel></M.Step>)}
      </M.Stepper>
      {Object.values(steps)[step]}
      <M.Stack direction="row">
        <M.Button disabled={!step} onClick={() => setStep(step - 1)}>Back</M.Button>
        {step < 2 ? <M.Button onClick={() => setStep(step + 1)}>Next</M.Button> : form.save("Place order")}
      </M.Stack>
    </>
  );
}

function Members() {
  const [rows, setRows] = useState([]);
  const [menu, setMenu] = useState();
  const [asked, setAsked] = useState();
  useEffect(() => void load("members").then(setRows), []);
  const suspend = () => {
    const next = rows.map((row) => (row === asked ? { ...row, status: "Suspended" } : row));
    store("members", next).then(() => (setRows(next), setAsked()));
  };
  return (
    <>
      <M.Table size="small">
        <M.TableHead><M.TableRow>{["Name", "Status", ""].map((name) => <M.TableCell key={name}>{name}</M.TableCell>)}</M.TableRow></M.TableHead>
        <M.TableBody>
          {rows.map((row) => (
            <M.TableRow key={row.name} hover>
              <M.TableCell>{row.name}</M.TableCell>
              <M.TableCell><M.Chip size="small" label={row.status} /></M.TableCell>
              <M.TableCell><M.IconButton aria-label="more" onClick={(event) => setMenu({ row, at: event.currentTarget })}><Icon /></M.IconButton></M.TableCell>
            </M.TableRow>
          ))}
        </M.TableBody>
      </M.Table>
      <M.Menu open={!!menu} anchorEl={menu?.at} onClose={() => setMenu()}>
        <M.MenuItem onClick={() => setMenu()}>View profile</M.MenuItem>
        <M.MenuItem onClick={() => (setAsked(menu.row), setMenu())}>Suspend</M.MenuItem>
      </M.Menu>
      <M.Dialog open={!!asked} onClose={() => setAsked()}>
        <M.DialogTitle>Suspend this member?</M.DialogTitle>
        <M.DialogContent><M.DialogContentText>They lose access at once.</M.DialogContentText></M.DialogContent>
        <M.DialogActions><M.Button onClick={() => setAsked()}>Disagree</M.Button><M.Button onClick={suspend}>Agree</M.Button></M.DialogActions>
      </M.Dialog>
    </>
  );
}

const name = location.hash.slice(1);
const Page = { Profile, Feedback, Checkout, Members }[name];
createRoot(document.querySelector("#root")).render(
  <M.Box sx={{ display: "flex" }}>
    <M.CssBaseline />
    <M.AppBar sx={{ zIndex: (theme) => theme.zIndex.drawer + 1 }}>
      <M.Toolbar>
        <M.IconButton color="inherit" aria-label="open drawer"><Icon /></M.IconButton>
        <M.Typography variant="h6" component="div" sx={{ flexGrow: 1 }}>Northwind</M.Typography>
        <M.InputBase placeholder="Search…" inputProps={{ "aria-label": "search" }} />
        <M.IconButton color="inherit" aria-label="show 4 new mails"><M.Badge badgeContent={4} color="error"><Icon /></M.Badge></M.IconButton>
      </M.Toolbar>
    </M.AppBar>
    <M.Drawer variant="permanent" sx={{ width: 200 }}>
      <M.Toolbar />
      <M.List>
        {SECTIONS.map((text) => (
          <M.ListItem key={text} disablePadding>
            <M.ListItemButton><M.ListItemIcon><Icon /></M.ListItemIcon><M.ListItemText primary={text} /></M.ListItemButton>
          </M.ListItem>
        ))}
      </M.List>
    </M.Drawer>
    <M.Stack component="main" spacing={2} sx={{ p: 3, width: 700 }}>
      <M.Toolbar />
      <M.Typography variant="h4">{name}</M.Typography>
      <Page />
    </M.Stack>
  </M.Box>,
);
