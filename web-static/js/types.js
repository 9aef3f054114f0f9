/** What the API sends, as far as the page reads it. docs/reference/api.md explains each field. */

/**
 * @typedef {object} Bucket
 * @property {string} id
 * @property {string} title
 * @property {number} count
 * @property {number} own_count
 * @property {number} first_seen
 * @property {number} last_seen
 * @property {number[]} trend
 * @property {?string} report
 * @property {?string} cause
 * @property {?string} blame
 * @property {boolean} minimized
 * @property {string} state
 * @property {?string} note
 * @property {?string} link
 * @property {?string} fixed_in
 * @property {?string} duplicate_of
 * @property {?string} reopened_by
 *
 * @typedef {{subject: string, name: string, version: ?string, count: number}} VersionCount
 * @typedef {{device: ?string, driver: ?string, driver_version: ?string}} UsersDevice
 * @typedef {UsersDevice & {count: number}} DeviceCount
 * @typedef {{versions: VersionCount[], devices: DeviceCount[], duplicates: string[]}} BucketLists
 * @typedef {Bucket & BucketLists} WholeBucket
 *
 * @typedef {object} BucketPage
 * @property {Bucket[]} buckets
 * @property {(ReportRow & {stored: boolean})[]} crashes
 * @property {number} total
 * @property {Record<string, number>} states
 */

/**
 * @typedef {object} Report
 * @property {string} id
 * @property {string} bucket
 * @property {string} title
 * @property {number} time
 * @property {string} origin
 * @property {string} content
 * @property {string} summary
 * @property {string} place
 * @property {?string} cause
 * @property {?string} blame
 * @property {?string} cause_from
 * @property {?string} versions
 * @property {?string} driver_verdict
 * @property {string} driver
 * @property {{message: ?string}} fault
 * @property {{name: ?string, platform: ?string}} device
 * @property {{system: ?string, processor: ?string}} host
 * @property {{name: ?string, version: ?string, annotations: Pair[]}} application
 * @property {Pair[]} environment
 * @property {string[]} backtrace
 * @property {Thread[]} threads
 * @property {string[]} missing
 * @property {string[]} notes
 * @property {string[]} null_arguments
 * @property {string[]} likely_duplicates
 * @property {Call} call_at_fault
 * @property {Call[]} last_calls
 * @property {number} call_count
 * @property {?string} api
 * @property {{kernel: ?string, range: ?string, arguments: Argument[]}} launch
 * @property {Program[]} programs
 * @property {Replay[]} replays
 * @property {{format: string, result: Replay}[]} export_checks
 * @property {?Diagnosis} diagnosis
 * @property {?Reproducer} reproducer
 *
 * @typedef {{name: ?string, value: ?string}} Pair
 * @typedef {{number: number, text: ?string, site: ?string, in_flight: boolean}} Call
 * @typedef {{name: ?string, type: ?string, value: ?string, contents: ?string}} Argument
 * @typedef {{change: ?string, outcome: string}} Experiment
 * @typedef {{cause: string, evidence: string[], experiments: Experiment[]}} Diagnosis
 * @typedef {{application: ?string, application_version: ?string}} Application
 * @typedef {{id: string, bucket: string, time: number} & Application & UsersDevice} ReportRow
 */

/**
 * @typedef {object} Frame
 * @property {?string} function
 * @property {?string} file
 * @property {number} line
 * @property {?string} module
 * @property {Pair[]} arguments
 *
 * @typedef {object} Thread
 * @property {number} thread_id
 * @property {?string} thread_name
 * @property {Frame[]} frames
 * @property {Frame[]} python_frames
 */

/**
 * @typedef {object} Program
 * @property {number} program
 * @property {?string} options
 * @property {string} source
 * @property {number} kernel_line
 * @property {number} fault_line
 * @property {?string} fault_place
 * @property {Span[]} spans
 */

/**
 * @typedef {object} Span
 * @property {number} first_line
 * @property {?string} file
 * @property {number} line
 */

/**
 * @typedef {object} Replay
 * @property {?string} device
 * @property {?string} driver
 * @property {?string} version
 * @property {string} outcome
 * @property {number} hits
 * @property {number} runs
 * @property {?string} detail
 */

/**
 * @typedef {object} Reproducer
 * @property {?string} source
 * @property {string[]} calls
 * @property {number} tokens_before
 * @property {number} tokens_after
 * @property {number} calls_before
 * @property {number} calls_after
 * @property {number} data_before
 * @property {number} data_after
 * @property {boolean} finished
 * @property {Replay} confirmation
 */

/**
 * @typedef {object} Job
 * @property {number} id
 * @property {string} kind
 * @property {string} report
 * @property {string} bucket
 * @property {?string} device
 * @property {string} state
 * @property {number} attempts
 * @property {number} created
 * @property {number} started
 * @property {number} ended
 * @property {?string} progress
 * @property {?string} problem
 * @property {Replay[]} replays
 */

/**
 * @typedef {{name: string, file_name: string, media_type: string}} Format
 * @typedef {{id: string, bucket: string, title: string, is_new: boolean}} Pasted
 */

export {};
