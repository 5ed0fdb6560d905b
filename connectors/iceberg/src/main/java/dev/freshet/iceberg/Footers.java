package dev.freshet.iceberg;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.plan.Column;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The schemas of Parquet files, which are read once. */
final class Footers {
    /** A node of a file's schema. */
    record Node(String name, @Nullable Long id, boolean repeated, String engineType, List<Node> children) {}

    private final Cache<String, Node> known =
            Caffeine.newBuilder().maximumSize(20_000).build();

    /** The files are by a name that stands for their content. */
    Map<String, Node> of(Map<String, Path> files, Transaction transaction) {
        return known.getAll(files.keySet(), missing -> {
            Map<Column, String> stored = new LinkedHashMap<>();
            Stream.of("file_name", "name", "repetition_type", "duckdb_type")
                    .forEach(name -> stored.put(new Column(name, Types.STRING.orNull()), name));
            Stream.of("field_id", "num_children")
                    .forEach(name -> stored.put(new Column(name, Types.INT64.orNull()), name));
            List<String> paths = missing.stream()
                    .map(name -> requireNonNull(files.get(name)).toString())
                    .distinct()
                    .toList();
            Map<Object, List<List<@Nullable Object>>> rows =
                    transaction.rows(new Plan.FileScan(new FileLayout.ParquetSchema(), paths, stored)).stream()
                            .collect(Collectors.groupingBy(row -> requireNonNull(row.get(0))));
            // Files with one schema share it.
            Map<Node, Node> distinct = new HashMap<>();
            Map<String, Node> nodes = new HashMap<>();
            missing.forEach(name -> nodes.put(
                    name,
                    distinct.computeIfAbsent(
                            node(requireNonNull(rows.get(String.valueOf(files.get(name))))
                                    .iterator()),
                            node -> node)));
            return nodes;
        });
    }

    private static Node node(Iterator<List<@Nullable Object>> rows) {
        List<@Nullable Object> row = rows.next();
        List<Node> children = new ArrayList<>();
        for (long count = row.get(5) instanceof Long number ? number : 0; count > 0; count--) {
            children.add(node(rows));
        }
        return new Node(
                String.valueOf(row.get(1)),
                (Long) row.get(4),
                "REPEATED".equals(row.get(2)),
                String.valueOf(row.get(3)),
                children);
    }
}
