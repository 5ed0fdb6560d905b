package dev.freshet.function.time;

import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.NumberConversions;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adding to dates and instants. Days and longer units follow the wall clock; shorter ones are exact durations. */
public final class TimeArithmetic {
    private TimeArithmetic() {}

    public static boolean applies(Invocation call) {
        return call.types().stream().anyMatch(Types::isTemporal)
                || isTextAndInterval(call)
                || call.types().stream().allMatch(TimeArithmetic::isIntervals);
    }

    private static boolean isTextAndInterval(Invocation call) {
        return Types.isString(call.type(0)) && call.type(1) instanceof Type.Interval;
    }

    private static boolean isIntervals(Type type) {
        return type instanceof Type.Interval
                || (type instanceof Type.Tuple tuple
                        && tuple.fields().stream().allMatch(Type.Interval.class::isInstance));
    }

    /** Intervals of one unit add up. Others stay apart in a tuple, as a day is not always 24 hours. */
    private static Term joinIntervals(Invocation call, boolean subtract) {
        List<Term> parts = new ArrayList<>(intervals(call.get(0)));
        if (parts.isEmpty()) {
            throw call.illegal(0, "at least one interval");
        }
        for (Term given : intervals(call.get(1))) {
            Term next = subtract ? Term.of(given.type(), "-%s", given) : given;
            int last = parts.size() - 1;
            if (last >= 0 && parts.get(last).type().equals(next.type())) {
                parts.set(last, Term.of(next.type(), "%s + %s", parts.get(last), next));
            } else {
                parts.add(next);
            }
        }
        return parts.size() == 1 && call.type(0) instanceof Type.Interval ? parts.get(0) : call.call("tuple", parts);
    }

    private static List<Term> intervals(Term term) {
        return term.type() instanceof Type.Tuple ? term.fields() : List.of(term);
    }

    public static Term add(Invocation call, boolean subtract) {
        if (isIntervals(call.type(0)) && isIntervals(call.type(1))) {
            return joinIntervals(call, subtract);
        }
        if (isTextAndInterval(call)) {
            return add(
                    call.with(List.of(
                            Casts.to(
                                    call.get(0),
                                    new Type.DateTime64(3, call.environment().zone())),
                            call.get(1))),
                    subtract);
        }
        if (call.type(1) instanceof Type.Tuple) {
            Term time = call.get(0);
            for (Term interval : call.get(1).fields()) {
                time = add(call.with(List.of(time, interval)), subtract);
            }
            return time;
        }
        boolean timeFirst = Types.isTemporal(call.type(0));
        Term time = call.get(timeFirst ? 0 : 1);
        Term amount = call.get(timeFirst ? 1 : 0);
        if (subtract && timeFirst && Types.isTemporal(amount.type())) {
            return difference(call);
        }
        if ((subtract && !timeFirst)
                || !Types.isTemporal(time.type())
                || !(amount.type() instanceof Type.Interval || Types.isNumber(amount.type()))) {
            throw call.illegalTypes();
        }
        TimeUnitName unit = amount.type() instanceof Type.Interval interval
                ? interval.unit()
                : Types.isDate(time.type()) ? TimeUnitName.DAY : TimeUnitName.SECOND;
        return shift(time, unit, amount, subtract, call.environment().zone());
    }

    private static Term difference(Invocation call) {
        Type common = Supertypes.of(call.types());
        Term left = TimeConversions.toNumber(Casts.to(call.get(0), common));
        Term right = TimeConversions.toNumber(Casts.to(call.get(1), common));
        Type type = common instanceof Type.DateTime64 fine ? new Type.Decimal(18, fine.precision()) : Types.INT32;
        return NumberConversions.to(Term.of(left.type(), "%s - %s", left, right), type);
    }

    /** Moves a date or an instant forward or back by a number of units. A date starts at midnight in the zone. */
    static Term shift(Term start, TimeUnitName unit, Term amount, boolean subtract, @Nullable ZoneId zone) {
        Term time = Types.isDate(start.type()) && unit.compareTo(TimeUnitName.DAY) < 0
                ? Casts.to(start, start.type() == Types.DATE32 ? new Type.DateTime64(3, zone) : new Type.DateTime(zone))
                : start;
        Primitive count = Primitive.of(subtract ? "-%s" : "%s", Casts.to(amount, Types.INT64));
        return switch (unit) {
            case NANOSECOND, MICROSECOND, MILLISECOND, SECOND -> shiftExactly(time, unit.precision(), count);
            case MINUTE -> shiftExactly(time, 0, Operator.MULTIPLY.of(count, 60));
            case HOUR -> shiftExactly(time, 0, Operator.MULTIPLY.of(count, 3600));
            case DAY -> shiftCalendar(time, "to_days", count);
            case WEEK -> shiftCalendar(time, "to_days", Operator.MULTIPLY.of(count, 7));
            case MONTH -> shiftCalendar(time, "to_months", count);
            case QUARTER -> shiftCalendar(time, "to_months", Operator.MULTIPLY.of(count, 3));
            case YEAR -> shiftCalendar(time, "to_months", Operator.MULTIPLY.of(count, 12));
        };
    }

    private static Term shiftExactly(Term time, int precision, Primitive count) {
        Type.Moment type = (Type.Moment) time.type();
        if (precision > type.precision()) {
            type = new Type.DateTime64(precision, type.zone());
        }
        Primitive ticks = TimeConversions.ticks(Casts.to(time, type), type.precision());
        return TimeConversions.fromTicks(
                        Primitive.of("%s + %s * %s", ticks, count, TimeConversions.power(type.precision() - precision)),
                        type)
                .keepingNull();
    }

    private static Term shiftCalendar(Term time, String interval, Primitive count) {
        Primitive moved = Primitive.of("%s + " + interval + "(%s::INTEGER)", TimeConversions.local(time), count);
        if (!(time.type() instanceof Type.Moment moment)) {
            return Term.cast(time.type(), "%s", moved).keepingNull();
        }
        Term result = TimeConversions.fromLocal(moved, moment);
        // Calendar arithmetic works in microseconds, so the nanoseconds are put back.
        return moment.precision() <= 6
                ? result.keepingNull()
                : Term.of(moment, "make_timestamp_ns(epoch_ns(%s) + (epoch_ns(%s) % 1000 + 1000) % 1000)", result, time)
                        .keepingNull();
    }
}
