<?xml version="1.0" encoding="utf-8"?>
<GREC>
<TEXT ID="007" REGWEB-VERSION="1" SOURCE="An invented text" SPLIT="dev">
<TITLE>Mount Orrin</TITLE>

<PARAGRAPH>
<REF ID="007.1" SEMCAT="mountain" SYNCAT="np-subj">
<REFEX REG08-TYPE="name" EMPHATIC="no" HEAD="nominal" CASE="plain">Mount Orrin</REFEX>
<ALT-REFEX>
<REFEX REG08-TYPE="name" EMPHATIC="no" HEAD="nominal" CASE="plain">Mount Orrin</REFEX>
<REFEX REG08-TYPE="pronoun" EMPHATIC="yes" HEAD="pronoun" CASE="nominative">it itself</REFEX>
<REFEX REG08-TYPE="empty">_</REFEX>
</ALT-REFEX>
</REF>
 🏔 is steep &amp; cold and 
<REF ID="007.2" SEMCAT="mountain" SYNCAT="np-subj" ORIGIN="rules">
<REFEX REG08-TYPE="empty">_</REFEX>
<ALT-REFEX>
</ALT-REFEX>
</REF>
 has a  café.&#13;
</PARAGRAPH>
<PARAGRAPH>


<REF ID="007.3" SEMCAT="mountain" SYNCAT="subj-det">
<REFEX REG08-TYPE="pronoun" EMPHATIC="no" HEAD="pronoun" CASE="genitive">Its</REFEX>
<ALT-REFEX>
</ALT-REFEX>
</REF>
 &lt;summit&gt; hides 
<REF ID="007.4" SEMCAT="mountain" SYNCAT="np-obj" ENTITY="Little Orrin">
<REFEX REG08-TYPE="common" EMPHATIC="no" HEAD="nominal" CASE="plain">the peak's own twin</REFEX>
<ALT-REFEX>
</ALT-REFEX>
</REF>
.
</PARAGRAPH>
</TEXT>
<TEXT ID="=1+1" REGWEB-VERSION="1" SEMCAT="person" ANNOTATOR="Rater A" PROFILE="A surveyor.">
<TITLE>NA</TITLE>

<PARAGRAPH>
- Tessa Vale left.
</PARAGRAPH>
</TEXT>
</GREC>
