"""Tasks in other people's applications, each judged by the application's own data.

Each task has a script for tabwarden, agent-browser and Playwright MCP. All three keep the same rules:

- A script knows the task's words, which are its docstring, and what its tool has shown. It has no CSS from the
  page's source, no page script and no fixed wait.
- It reads a page before it acts, and uses a control only after the tool has shown it.
- A value that the task gives, such as an option or a row's name, may be picked by its text without being seen.
- It may wait for words that the task gives or that the tool has shown.
- It sends together all the steps that need no answer in between, if its tool can.
- It takes no last look. So a script whose calls all succeed while the data is wrong is a false success.
- Where a tool has no correct way, its script does the obvious thing.
"""
