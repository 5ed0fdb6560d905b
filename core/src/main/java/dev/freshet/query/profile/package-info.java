/** What EXPLAIN ANALYZE shows. */
@NullMarked
package dev.freshet.query.profile;

import org.jspecify.annotations.NullMarked;
