package io.incremental.nifi.run;

import java.util.List;

/**
 * A table or view that a run read or wrote.
 *
 * @param address its database's JDBC URL, without credentials
 * @param name what the catalog calls it, in parts
 */
public record Dataset(String address, List<String> name) {
    public Dataset {
        name = List.copyOf(name);
    }
}
