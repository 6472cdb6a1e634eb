//! zipwise on several GPUs and machines, through MPI.
