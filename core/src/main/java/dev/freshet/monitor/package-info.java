/** How recent each view is, and the alerts that follow from that. */
@NullMarked
package dev.freshet.monitor;

import org.jspecify.annotations.NullMarked;
