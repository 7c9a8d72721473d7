"""The shapes in which the API gives a board."""

from rest_framework import serializers

from ableapp.bedside import wording
from ableapp.bedside.board import ShownBed


class BedDrugSerializer(serializers.Serializer):
    drug = serializers.CharField(source="answer.drug")
    answer = serializers.CharField(source="answer.answer", help_text="up, down, start, keep or none.")
    check = serializers.CharField(
        source="answer.check", allow_null=True, help_text="checked, not_checked or conflict."
    )
    is_advice = serializers.BooleanField(source="answer.is_advice", help_text="A change that is no conflict.")
    sentence = serializers.CharField()
    before = serializers.FloatField(source="answer.before", allow_null=True)
    after = serializers.FloatField(source="answer.after", allow_null=True)
    unit = serializers.CharField(source="answer.unit")


class SignSerializer(serializers.Serializer):
    name = serializers.CharField()
    value = serializers.FloatField(help_text="The latest, as it came.")
    unit = serializers.CharField()
    age = serializers.IntegerField(help_text="In minutes.")
    is_silent = serializers.BooleanField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    outside = serializers.CharField(help_text="low, high or empty.")
    is_extreme = serializers.BooleanField()


class AlarmSerializer(SignSerializer):
    worsened_by = serializers.ListField(
        child=serializers.CharField(), help_text="The running drugs that are expected to push it further."
    )


class HindranceSerializer(serializers.Serializer):
    cause = serializers.CharField()
    words = serializers.CharField()


class BedSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="stay.pk")
    stay = serializers.CharField(source="stay.hospital_id")
    bed = serializers.CharField(source="stay.bed")
    targets = serializers.DictField(source="stay.targets")
    danger = serializers.CharField(source="state.danger", help_text="extreme, off_target or empty.")
    alarms = AlarmSerializer(source="state.alarms", many=True)
    unanswered = serializers.CharField(
        source="warning", help_text="The alarms in words, whatever is advised."
    )
    signs = SignSerializer(source="state.signs", many=True)
    withheld = serializers.CharField(source="state.withheld", help_text="Why there is no recommendation.")
    hindrances = HindranceSerializer(source="state.hindrances", many=True, help_text="Every such reason.")
    recommendation = serializers.IntegerField(source="picture.recommendation", allow_null=True)
    drugs = BedDrugSerializer(many=True)
    contradictions = serializers.SerializerMethodField()

    def get_contradictions(self, bed: ShownBed) -> list[dict]:
        return [contradiction.to_data() for contradiction in bed.contradictions]


class BoardSerializer(serializers.Serializer):
    notice = serializers.CharField(default=wording.NOTICE)
    stopped = serializers.CharField(help_text="Why the whole ward has no recommendations.")
    approved = serializers.BooleanField(help_text="Whether a member has approved the knowledge base.")
    beds = BedSerializer(many=True)
    unplaced = BedSerializer(many=True, help_text="Stays that send readings, though they are not admitted.")
