package dev.freshet.catalog;

import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A view that writes its rows to a table, and is read as that table. */
public sealed interface TargetView extends ViewDefinition permits TriggeredView, RefreshableView {
    default QualifiedName target() {
        return Objects.requireNonNullElseGet(to(), () -> new QualifiedName(name().database(), INNER_PREFIX + id()));
    }

    @Override
    default Optional<QualifiedName> innerTable() {
        return to() == null ? Optional.of(target()) : Optional.empty();
    }

    @Override
    default Set<QualifiedName> reads() {
        return Set.of(target());
    }
}
