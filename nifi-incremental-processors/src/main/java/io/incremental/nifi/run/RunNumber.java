package io.incremental.nifi.run;

/** A run's number, and the sequence table that holds the run open. */
public record RunNumber(long number, String table) {}
