"""Where particles are: settings and a time in, arrays out. numpy only, never bpy."""
