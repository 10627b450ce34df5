"""`rfcr`, as its paper describes it (Wang et al., ACM TWEB 2023), with the paper's ablations and variants."""
