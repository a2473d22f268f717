"""Scripts that write data which fixbook ships."""
