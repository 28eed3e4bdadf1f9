// One of each control of a React component library.
import * as M from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const FRUIT = ["Apple", "Pear", "Plum"];

function App() {
  const [fruit, setFruit] = useState("Apple");
  const [open, setOpen] = useState(false);
  const [tab, setTab] = useState(0);
  window.state = { fruit, open, tab };
  const labelled = (label, control, value) => <M.FormControlLabel label={label} control={control} value={value} />;
  return (
    <M.Stack spacing={2} sx={{ m: 2 }}>
      <M.Breadcrumbs>
        <M.Link href="#home">Home</M.Link>
        <M.Typography>Shop</M.Typography>
      </M.Breadcrumbs>
      <M.Tabs value={tab} onChange={(_, index) => setTab(index)}>
        {FRUIT.map((name) => <M.Tab key={name} label={name} />)}
      </M.Tabs>
      <M.ButtonGroup>
        <M.Button onClick={() => setOpen(true)}>Open dialog</M.Button>
        <M.Button disabled>Unavailable</M.Button>
        <M.Button href="#away">Link button</M.Button>
      </M.ButtonGroup>
      <M.Tooltip title="Remove"><M.IconButton><M.SvgIcon><circle r="9" /></M.SvgIcon></M.IconButton></M.Tooltip>
      <M.TextField label="Name" required helperText="As on your card" />
      <M.TextField label="Secret" type="password" defaultValue="hunter2" />
      <M.TextField label="Notes" multiline />
      <M.TextField label="Count" type="number" />
      <M.TextField select label="Fruit" value={fruit} onChange={(event) => setFruit(event.target.value)}>
        {FRUIT.map((name) => <M.MenuItem key={name} value={name}>{name}</M.MenuItem>)}
      </M.TextField>
      <M.Autocomplete options={FRUIT} renderInput={(props) => <M.TextField {...props} label="Search" />} />
      {labelled("Agree", <M.Checkbox />)}
      {labelled("Dark", <M.Switch />)}
      <M.RadioGroup>{FRUIT.map((name) => <span key={name}>{labelled(name, <M.Radio />, name)}</span>)}</M.RadioGroup>
      <M.Slider aria-label="Volume" defaultValue={30} />
      <M.Rating defaultValue={2} />
      <M.ToggleButtonGroup value="Pear">{FRUIT.map((name) => <M.ToggleButton key={name} value={name}>{name}</M.ToggleButton>)}</M.ToggleButtonGroup>
      <M.Chip label="Tag" onClick={() => {}} onDelete={() => {}} />
      <M.Pagination count={9} />
      <M.Accordion>
        <M.AccordionSummary>More</M.AccordionSummary>
        <M.AccordionDetails>Folded away</M.AccordionDetails>
      </M.Accordion>
      <M.List>{FRUIT.map((name) => <M.ListItemButton key={name}><M.ListItemText primary={name} secondary="Fresh" /></M.ListItemButton>)}</M.List>
      <M.MenuList>{FRUIT.map((name) => <M.MenuItem key={name}>{name}</M.MenuItem>)}</M.MenuList>
      <M.Alert onClose={() => {}}>Saved</M.Alert>
      <M.Dialog open={open} onClose={() => setOpen(false)}>
        <M.DialogTitle>Really?</M.DialogTitle>
        <M.DialogActions><M.Button onClick={() => setOpen(false)}>Confirm</M.Button></M.DialogActions>
      </M.Dialog>
    </M.Stack>
  );
}

createRoot(document.querySelector("#root")).render(<App />);
