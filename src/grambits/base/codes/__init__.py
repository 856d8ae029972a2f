"""The elementary codes that every part of the message is sent with."""
