<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Twin registry (partial run)" tests="3" skipped="1" failures="1" errors="0" timestamp="TIME" time="0">
    <testsuite name="Twin registry (partial run)" tests="3" skipped="1" errors="0" failures="1" timestamp="TIME" time="0">
        <properties>
            <property name="run_id" value="0123456789abcdef0123456789abcdef"/>
            <property name="tck_id" value="twins"/>
            <property name="tck_version" value="1.2.0"/>
            <property name="checks" value="loose"/>
            <property name="network" value="strict"/>
            <property name="partial" value="true"/>
            <property name="caveat" value="incomplete: A criterion did not pass, or checks were skipped or failed in teardown. (bad[teardown:clean]:acme/clean)"/>
        </properties>
        <testcase name="Finds a twin" classname="twins.good" assertions="1" time="0">
            <properties>
                <property name="cac" value="CX-0002:2.2:A"/>
            </properties>
            <system-out>PASSED good[setup:0]:mock/wait
PASSED good[find]:http/http_request
SKIPPED good[rescue]:util/log
</system-out>
        </testcase>
        <testcase name="Rejects a part 部品" classname="twins.bad" assertions="2" time="0">
            <properties>
                <property name="cac" value="CX-0002:2.2:B"/>
            </properties>
            <failure message="bad[send]:acme/send: inner &gt; is refused: expected 400, got 200" type="ASSERTION_FAILED">FAILED bad[send]:acme/send
  inner &gt; is refused: expected 400, got 200
    expected: 400
    actual:   200
  [component acme] is tidy: &lt;/pre&gt;&lt;script&gt;alert(1)&lt;/script&gt;]]&gt;\u{1b}[2J\r\u{0}\u{ffff} (soft)
    expected: null
    actual:   &quot;&lt;/pre&gt;&lt;script&gt;alert(1)&lt;/script&gt;]]&gt;\u001b[2J\r\u0000\u{ffff}&quot;
</failure>
            <system-out>FAILED bad[send]:acme/send
  inner &gt; is refused: expected 400, got 200
    expected: 400
    actual:   200
  [component acme] is tidy: &lt;/pre&gt;&lt;script&gt;alert(1)&lt;/script&gt;]]&gt;\u{1b}[2J\r\u{0}\u{ffff} (soft)
    expected: null
    actual:   &quot;&lt;/pre&gt;&lt;script&gt;alert(1)&lt;/script&gt;]]&gt;\u001b[2J\r\u0000\u{ffff}&quot;
FAILED bad[teardown:clean]:acme/clean
  CAPABILITY_DENIED: add https://far.test to allow.http
FAILED bad[teardown:pull]:connector/consumer/pull_data_filtered_by_policy
  POLICY_MISMATCH: no offer matches
    Expected policy 1:
        Purpose eq a
    Offer o1 of asset twins, against policy 1:
      + Membership eq active  (offered, not expected)
</system-out>
        </testcase>
        <testcase name="Deletes a twin" classname="twins.later" assertions="0" time="0">
            <properties>
                <property name="cac" value="CX-0002:2.2:C"/>
            </properties>
            <skipped/>
        </testcase>
        <system-out>Caveat incomplete: A criterion did not pass, or checks were skipped or failed in teardown. (bad[teardown:clean]:acme/clean)
</system-out>
    </testsuite>
</testsuites>
