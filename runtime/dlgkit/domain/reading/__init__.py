"""From words to the task-device pairs that they allow. Nothing here learns or changes a device."""
