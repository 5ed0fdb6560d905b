package dev.freshet.engine.duckdb;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;

/** Reads DuckDB's own plan of a query. It keeps only the operators' names, as their details quote made-up names and values. */
final class PhysicalPlans {
    private PhysicalPlans() {}

    static List<String> lines(String json) {
        List<String> lines = new ArrayList<>();
        try {
            new ObjectMapper().readTree(json).forEach(operator -> add(operator, "", lines));
        } catch (JsonProcessingException failure) {
            throw new IllegalStateException("DuckDB's plan is not JSON", failure);
        }
        return lines;
    }

    private static void add(JsonNode operator, String indent, List<String> lines) {
        lines.add(indent + operator.path("name").asText().strip());
        operator.path("children").forEach(child -> add(child, indent + "  ", lines));
    }
}
