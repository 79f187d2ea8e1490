"""What a project's past conversations and commits suggest remembering. No memory is saved."""
