package dev.freshet.storage.commit;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import java.util.List;
import java.util.stream.Collectors;

/** The JSON in which the journal keeps a dropped object. The records' component names are the stored format. */
final class DroppedForm {
    /** The definition is what the journal has for one that is not dropped. */
    private record Part(long id, boolean isTable, String definition, State.Progress progress) {}

    private record Form(List<Part> parts, long at, long keptMillis, long by, List<String> policies) {}

    private DroppedForm() {}

    static String write(State.Dropped dropped) {
        List<Part> parts = dropped.parts().stream()
                .map(each -> new Part(
                        each.id(),
                        each instanceof TableDefinition,
                        StoredForms.write(each),
                        requireNonNull(dropped.progress().get(each.id()))))
                .toList();
        return StoredForms.write(new Form(parts, dropped.at(), dropped.keptMillis(), dropped.by(), dropped.policies()));
    }

    static State.Dropped read(String json) {
        Form form = StoredForms.read(json, Form.class);
        return new State.Dropped(
                form.parts.stream()
                        .<Definition>map(part -> part.isTable
                                ? StoredForms.table(part.id, part.definition)
                                : StoredForms.view(part.id, part.definition))
                        .toList(),
                form.parts.stream().collect(Collectors.toMap(Part::id, Part::progress)),
                form.at,
                form.keptMillis,
                form.by,
                form.policies);
    }
}
