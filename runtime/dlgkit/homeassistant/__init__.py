"""Be Home Assistant's conversation agent: words come by Wyoming, and the home by its WebSocket API."""
