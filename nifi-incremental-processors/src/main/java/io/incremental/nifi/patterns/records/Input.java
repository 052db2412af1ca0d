package io.incremental.nifi.patterns.records;

import io.incremental.nifi.files.Content;
import io.incremental.nifi.files.Records;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a flow file brings.
 *
 * @param name the file's folder and name, if it was ever a file
 * @param reader gives the records, if the user has set a reader
 */
public record Input(Content content, Optional<String> name, Optional<Supplier<Records>> reader) {}
