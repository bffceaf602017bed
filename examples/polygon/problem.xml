<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem revision="1" short-name="triangle">
    <names>
        <name language="english" value="Triangle"/>
    </names>
    <judging input-file="" output-file="">
        <testset name="tests">
            <time-limit>2000</time-limit>
            <memory-limit>268435456</memory-limit>
            <test-count>4</test-count>
            <input-path-pattern>tests/%02d</input-path-pattern>
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests>
                <test group="small" method="manual" sample="true"/>
                <test cmd="nines 3" group="small" method="generated"/>
                <test cmd="nines 12" group="large" method="generated"/>
                <test cmd="nines 18" group="large" method="generated"/>
            </tests>
            <groups>
                <group name="small" points="30.0" points-policy="complete-group"/>
                <group name="large" points="70.0" points-policy="complete-group">
                    <dependencies>
                        <dependency group="small"/>
                    </dependencies>
                </group>
            </groups>
        </testset>
    </judging>
    <files>
        <executables>
            <executable>
                <source path="files/nines.py" type="python.3"/>
            </executable>
        </executables>
    </files>
    <assets>
        <validators>
            <validator>
                <source path="files/validator.py" type="python.3"/>
            </validator>
        </validators>
        <solutions>
            <solution tag="main">
                <source path="solutions/exact.py" type="python.3"/>
            </solution>
            <solution tag="wrong-answer">
                <source path="solutions/rounded.py" type="python.3"/>
            </solution>
        </solutions>
    </assets>
</problem>
