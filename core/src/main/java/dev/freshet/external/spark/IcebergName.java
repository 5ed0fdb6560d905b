package dev.freshet.external.spark;

import dev.freshet.collect.Lists;
import java.util.List;
import java.util.Map;

/**
 * How another engine finds an Iceberg table.
 *
 * @param catalog has the properties of Iceberg's own catalogs, credentials included
 */
public record IcebergName(Map<String, String> catalog, List<String> parts) {
    public IcebergName branch(String branch) {
        return new IcebergName(catalog, Lists.concat(parts, List.of("branch_" + branch)));
    }

    @Override
    public String toString() {
        return String.join(".", parts);
    }
}
