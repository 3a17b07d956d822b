"""Take apart a mesh that holds things which must move apart, such as both ailerons."""
