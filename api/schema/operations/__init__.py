"""The root fields of each area. A small area whose types nobody else shows declares them beside its fields."""
