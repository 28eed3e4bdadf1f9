"""Tasks in other people's applications, each judged by the application's own data.

Each task has a script for tabwarden, agent-browser and Playwright MCP. All three keep the same rules:

- A script knows the task's words, which are its docstring, and what its tool has shown. It has no CSS from the
  page's source, no page script and no fixed wait.
- It works through the page, with the usual keyboard shortcuts, and does not read network traffic.
- It reads each new page before it acts, and uses a control only after the tool has shown it. After the first look,
  it may limit a look to a standard part, such as `main` or a dialog, or search within a page that it has read.
- A value that the task gives, such as an option or a row's name, may be picked by its text without being seen.
- It may wait for words that the task gives or that the tool has shown.
- It sends together all the steps that need no answer in between, if its tool can.
- It takes no last look. So a script whose calls all succeed while the data is wrong is a false success.
- Where a tool has no correct way, its script does the obvious thing.

Doubts are settled for the peers. Their scripts take at once the way that was found to work, and avoid the commands
that were found to report a false success. A second passes before each of their calls, and is not timed; a bare
`send` in an agent-browser script ends the batch so that an animation can end in that second. Playwright MCP needs
no wait for a page that draws itself within it.
"""
