"""The Play tool: what is under the pointer, previews, and recording."""
