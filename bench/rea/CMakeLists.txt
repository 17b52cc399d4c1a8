fabula_benchmark(rea)
