package dev.freshet.schedule;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Timing;
import dev.freshet.context.ScheduleSettings;
import java.util.List;
import java.util.Map;

/** What the views that one view depends on mean for its next run. */
record Dependencies(ScheduledView child, List<ScheduledView> parents, List<QualifiedName> missing) {
    static Dependencies of(ScheduledView child, Map<QualifiedName, ScheduledView> all) {
        List<QualifiedName> names = child.view.dependencies();
        return new Dependencies(
                child,
                names.stream().filter(all::containsKey).map(all::get).toList(),
                names.stream().filter(name -> !all.containsKey(name)).toList());
    }

    /** The parents whose next result the child must wait for. */
    List<ScheduledView> awaited(long now) {
        return parents.stream()
                .filter(parent -> !isFresh(parent) && !isGivenUpOn(parent, now))
                .toList();
    }

    /** On a common grid, a parent must have succeeded up to the child's slot. Otherwise, since the child last ran. */
    private boolean isFresh(ScheduledView parent) {
        if (child.clause.every() && parents.stream().allMatch(each -> each.clause.every())) {
            return parent.slots.after(parent.timing.goodSlot()) > child.slots.after(child.timing.slot());
        }
        Timing.Success theirs = parent.timing.success();
        return theirs != null && theirs.endStamp() > child.timing.startStamp();
    }

    /** After the child's patience, the last good result of a parent that has failed will do. */
    private boolean isGivenUpOn(ScheduledView parent, long now) {
        long patience = child.settings.get(ScheduleSettings.DEPENDENCY_TIMEOUT).toMillis();
        if (patience == 0 || !parent.hasFailed() || parent.timing.success() == null) {
            return false;
        }
        long since = child.clause.every()
                ? child.slots.after(child.timing.slot())
                : parent.timing.run().time();
        return since == Timing.NEVER
                || (since + patience <= now && (child.clause.every() || child.timing.endedAt() < since + patience));
    }
}
