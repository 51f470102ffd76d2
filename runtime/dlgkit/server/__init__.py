"""`dlg serve`. A message passes down these modules:

- `app` and `page/` take the HTTP request, and `messages` reads it.
- `turns` holds the sender's entry (`entries`) in one of the `stores/`, and saves it before the reply leaves.
- `responding` and `payloads` work out what the message does to the conversation.
- `running` runs the turn and its hooks, within their deadlines.

`workers` puts them together in a process, and `supervisor` keeps several processes running.
"""
