package dev.freshet.system;

import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import java.util.stream.Stream;

/** Who sees which rows of a system table. */
public interface Visibility {
    /** Anyone sees all of a table that holds nothing of users', or only the reader's own rows to begin with. */
    Visibility OPEN = (rights, rows) -> rows;

    /** Only those who have SELECT on the system table itself see it. */
    Visibility GRANTED = (rights, rows) -> {
        rights.authority().require(Privilege.SELECT, rights.place());
        return rows;
    };

    /** Fails, or leaves out the rows that the reader may not see. */
    Plan restrict(SystemRights rights, Plan rows);

    static Visibility needing(Privilege... privileges) {
        return (rights, rows) -> {
            Stream.of(privileges).forEach(privilege -> rights.authority().require(privilege, Place.EVERYWHERE));
            return rows;
        };
    }

    /** Shows the rows of the objects, named in the column, on which the reader has the privilege. */
    static Visibility ofDefinitions(String column, Privilege privilege) {
        return (rights, rows) -> rights.onlyObjects(rows, column, privilege);
    }

    /** Shows the rows of the objects that the reader may select from, as they may hold values: in a partition's name, a watermark or an error. */
    static Visibility ofStates(String column) {
        return (rights, rows) -> rights.onlyUnfiltered(
                column.equals("view") ? rights.withoutSecretsOfSources(rows) : rows,
                column,
                rights.authority().has(Privilege.SELECT, rights.place()) ? Privilege.SHOW_TABLES : Privilege.SELECT);
    }
}
