"""Gets the rings' node group into the materials that an object shows."""
