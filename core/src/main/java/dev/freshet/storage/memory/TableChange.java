package dev.freshet.storage.memory;

import dev.freshet.engine.memory.vector.Batch;
import java.util.List;

/** The net change of a table between two versions. Both batches have the named columns. */
public record TableChange(List<String> names, Batch added, Batch removed) {}
