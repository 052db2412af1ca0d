package io.incremental.nifi.dialect;

/**
 * A part of a warehouse's package that replaces standard behaviour, or adds some. Each is an interface beside the code
 * that calls it, so that code never names a warehouse.
 */
public interface Extension {}
