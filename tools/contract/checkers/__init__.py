"""Libraries by other authors read what the gateway writes."""
