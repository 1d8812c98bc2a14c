"""The Density, Rate and histogram views."""
