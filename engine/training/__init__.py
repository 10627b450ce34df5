"""What all trainers share. The same torch code runs on CPU and CUDA."""
