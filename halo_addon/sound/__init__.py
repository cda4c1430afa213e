"""A sound's loudness and beats. numpy only, never bpy."""
