"""EAR (Lei et al., WSDM 2020) and its relatives CRM, SCPR and FPAN, in which a policy decides when to ask."""
