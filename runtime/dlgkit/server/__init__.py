"""`dlg serve`: a bot behind the HTTP protocol of Rasa's REST channel."""
