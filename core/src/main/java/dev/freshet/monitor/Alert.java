package dev.freshet.monitor;

import dev.freshet.catalog.QualifiedName;
import java.time.Instant;

/** Something about a view that needs a person's attention. The kind is its name in system.view_alerts. */
public record Alert(QualifiedName view, String kind, String message, Instant since) {
    /** The start or the end of an alert. */
    public record Event(Alert alert, boolean started, Instant time) {}
}
